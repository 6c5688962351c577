#include "timing/driver_calls.h"

#include <algorithm>

namespace cuemu::timing {
namespace {

// In nanoseconds, as measured on an H100. Those of malloc include its free.
struct CallCost {
  uint64_t latency;
  uint64_t in_queue;  // for a warp
};
constexpr CallCost kPrintf{21'000, 2'000};
constexpr CallCost kMalloc{12'000, 3'000};
constexpr uint64_t kFirstCall = 7'000;
constexpr uint64_t kPrintfOfALane = 450;
constexpr uint64_t kMallocOfAByte = 2;
constexpr uint64_t kLargestMeasured = 1024;  // bytes
constexpr uint64_t kCrowdingOfALane = 2'300;
constexpr uint64_t kMostCrowding = 150'000;

bool is_slow_call(const ir::Instruction& call) {
  return call.calls("vprintf") || call.calls("malloc");
}

}  // namespace

bool calls_the_driver(const ir::Function& kernel) { return kernel.reaches(is_slow_call); }

Waiting DriverCalls::total(const Card& card) const {
  if (place_.instruction == nullptr) return {};
  const uint64_t nanoseconds =
      kFirstCall + std::max(slowest_warp_, queue_ + std::min(crowding_, kMostCrowding));
  return {static_cast<double>(nanoseconds) * card.gigahertz, place_};
}

std::unique_ptr<exec::Observer> DriverCalls::fork() const {
  return std::make_unique<DriverCalls>();
}

void DriverCalls::merge(exec::Observer& fork) {
  const auto& later = static_cast<DriverCalls&>(fork);
  slowest_warp_ = std::max(slowest_warp_, later.slowest_warp_);
  queue_ += later.queue_;
  crowding_ += later.crowding_;
  if (later.place_.instruction != nullptr) place_ = later.place_;
}

void DriverCalls::on_instruction(const exec::Executed& executed) {
  const ir::Instruction& call = *executed.site.code.instruction;
  if (executed.enabled == 0 || !is_slow_call(call)) return;
  const bool prints = call.calls("vprintf");
  const CallCost cost = prints ? kPrintf : kMalloc;
  const unsigned lanes = exec::lane_count(executed.enabled);
  slowest_warp_ =
      std::max(slowest_warp_, warps_[executed.site.block][executed.site.warp] += cost.latency);
  queue_ += cost.in_queue + (prints ? lanes * kPrintfOfALane : 0);
  if (!prints) crowding_ += (lanes - 1) * kCrowdingOfALane;
  place_ = executed.site.code;
}

void DriverCalls::on_heap_allocate(const exec::Site& /*site*/,
                                   const memory::Allocation& allocation) {
  queue_ += kMallocOfAByte * std::min<uint64_t>(allocation.size, kLargestMeasured);
}

}  // namespace cuemu::timing
