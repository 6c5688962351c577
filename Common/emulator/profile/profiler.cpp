#include "profile/profiler.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "profile/busiest.h"
#include "profile/cost.h"

namespace cuemu::profile {
namespace {

using exec::Action;
using ptx::Space;
using report::Counts;
using report::Request;

constexpr size_t kExamplesForALine = 4;

Space space_of(const exec::Access& access) {
  if (access.shared != nullptr) return Space::Shared;
  return access.allocation->kind == memory::Kind::Constant ? Space::Const : Space::Global;
}

unsigned cost_of(const Request& request) {
  if (request.space == Space::Shared) return bank_conflicts(request);
  return request.space == Space::Const ? different_addresses(request) : sectors(request);
}

void count_global(bool load, uint64_t sectors, uint64_t bytes, Counts& counts) {
  ++(load ? counts.global_load_requests : counts.global_store_requests);
  (load ? counts.global_load_sectors : counts.global_store_sectors) += sectors;
  (load ? counts.global_load_bytes : counts.global_store_bytes) += bytes;
}

void count(const Request& request, Counts& counts) {
  const uint64_t lanes = exec::lane_count(request.lanes);
  const bool shared = request.space == Space::Shared;
  const bool load = request.action == Action::Load;
  if (request.action == Action::Atomic) {
    (shared ? counts.shared_atomics : counts.global_atomics) += lanes;
  } else if (request.space == Space::Const) {
    ++counts.constant_requests;
    counts.constant_addresses += request.cost;
  } else if (shared) {
    ++(load ? counts.shared_load_requests : counts.shared_store_requests);
    if (load) counts.shared_load_bytes += lanes * request.size;
    (load ? counts.shared_load_conflicts : counts.shared_store_conflicts) += request.cost;
  } else {
    count_global(load, request.cost, lanes * request.size, counts);
  }
}

// Each row of a bulk copy is a request. Neither it nor a wgmma asks the banks as threads do.
void count_in_bulk(const exec::Access& access, Counts& counts) {
  if (access.shared != nullptr) return;
  const exec::Span span = access.spread.span.moved(access.allocation->address);
  count_global(access.action == Action::Load,
               (span.end - 1) / report::kSectorBytes - span.begin / report::kSectorBytes + 1,
               access.size, counts);
}

// An unrolled loop repeats an access, and one picture is enough for all of its copies.
bool look_alike(const Request& a, const Request& b) {
  return a.space == b.space && a.action == b.action && a.size == b.size && a.cost == b.cost;
}

void add_example(std::vector<Request>& examples, const Request& request) {
  const auto alike = [&](const Request& example) { return look_alike(example, request); };
  if (std::ranges::any_of(examples, alike)) return;
  examples.push_back(request);
  if (examples.size() > kExamplesForALine) {
    examples.erase(std::ranges::min_element(examples, {}, &Request::cost));
  }
}

}  // namespace

Profiler::Profiler(const exec::Kernel& kernel) {
  kernel_.name = kernel.name;
  kernel_.symbol = kernel.function->name;
  kernel_.file = report::file_of(*kernel.code);
  kernel_.library = kernel.code->in_library;
}

std::unique_ptr<exec::Observer> Profiler::begin_launch(exec::Dim3 block) {
  ++kernel_.launches;
  return std::make_unique<BusiestFinder>(block.count(), &kernel_.busiest);
}

inline Profiler::Recent& Profiler::recent_entry(exec::CodePoint code) {
  return recent_[reinterpret_cast<uintptr_t>(code.instruction) / sizeof(ir::Instruction) %
                 recent_.size()];
}

inline Profiler::Tally& Profiler::tally_of(exec::CodePoint code) {
  auto& [last, tally] = recent_entry(code);
  if (last != code) [[unlikely]]
    std::tie(last, tally) = std::pair(code, &find_tally(code));
  return *tally;
}

[[gnu::noinline]] Profiler::Tally& Profiler::find_tally(exec::CodePoint code) {
  const auto [entry, added] = tallies_.try_emplace(code);
  if (added && original_ != nullptr && original_->tallies_.contains(code))
    entry->second.record = original_->tallies_.at(code).record;
  return entry->second;
}

// The commonest requests are of whole warps, cost no more than an earlier one, and can be counted
// with no look at each lane: they are too narrow for a bank conflict, or go through memory in
// order.
inline bool Profiler::Tally::is_common(const exec::Access& access) const {
  return access.site.lanes == exec::kAllLanes && record.second == exec::kWarpSize &&
         access.action != Action::Atomic && !access.bulk && !access.in_flight;
}

inline bool Profiler::Tally::count_if_narrow(const exec::Access& access) {
  if (access.shared == nullptr || access.size != report::kBankBytes ||
      access.spread.span.size() > report::kBanks * report::kBankBytes || !is_common(access))
    return false;
  const bool load = access.action == Action::Load;
  ++(load ? counts.shared_load_requests : counts.shared_store_requests);
  if (load) counts.shared_load_bytes += uint64_t{exec::kWarpSize} * report::kBankBytes;
  return true;
}

bool Profiler::Tally::count_if_in_order(const exec::Access& access) {
  if (access.shared != nullptr || !is_common(access)) return false;
  uint64_t cost = 0;
  uint64_t end = 0;  // of the sectors so far
  const bool in_order = access.all_spans([&](exec::Span span) {
    span = span.moved(access.allocation->address);
    const uint64_t first = span.begin / report::kSectorBytes;
    if (first + 1 < end) return false;
    const uint64_t last = (span.end - 1) / report::kSectorBytes;
    cost += last + 1 - std::max(first, std::exchange(end, last + 1));
    return true;
  });
  if (!in_order || cost > record.first || space_of(access) != Space::Global) return false;
  count_global(access.action == Action::Load, cost, uint64_t{access.size} * exec::kWarpSize,
               counts);
  return true;
}

// This runs for every access, so all that is seldom needed stays out of it.
void Profiler::on_access(const exec::Access& access) {
  const auto& [code, tally] = recent_entry(access.site.code);
  if (code != access.site.code || !tally->count_if_narrow(access)) count_in_full(access);
}

[[gnu::noinline]] void Profiler::count_in_full(const exec::Access& access) {
  if (access.same_request) return gather(access);
  if (open_tally_ != nullptr) count_open_request();
  // A cp.async is counted once, as it lands.
  if (access.in_flight) return;
  Tally& tally = tally_of(access.site.code);
  if (tally.count_if_narrow(access) || tally.count_if_in_order(access)) return;
  if (access.bulk) return count_in_bulk(access, tally.counts);
  open_tally_ = &tally;
  open_request_.space = space_of(access);
  open_request_.action = access.action;
  open_request_.size = access.size;
  open_request_.lanes = 0;
  gather(access);
}

void Profiler::gather(const exec::Access& access) {
  const uint64_t base =
      access.shared != nullptr ? access.shared->offset : access.allocation->address;
  open_request_.lanes |= access.site.lanes;
  for (const unsigned lane : exec::EachLane(access.site.lanes)) {
    open_request_.addresses[lane] = base + access.offsets[lane];
  }
}

void Profiler::count_open_request() {
  if (open_tally_ == nullptr) return;
  open_request_.cost = cost_of(open_request_);
  count(open_request_, open_tally_->counts);
  open_tally_->consider(open_request_);
  open_tally_ = nullptr;
}

void Profiler::Tally::consider(const Request& request) {
  const std::pair rank(request.cost, exec::lane_count(request.lanes));
  if (rank <= record) return;
  record = rank;
  costliest = std::make_unique<Request>(request);
}

std::unique_ptr<exec::Observer> Profiler::fork() const { return std::make_unique<Profiler>(this); }

void Profiler::merge(Observer& fork) {
  auto& later = static_cast<Profiler&>(fork);
  count_open_request();
  later.count_open_request();
  for (const auto& [code, theirs] : later.tallies_) {
    Tally& ours = tallies_[code];
    ours.counts += theirs.counts;
    if (theirs.costliest) ours.consider(*theirs.costliest);
  }
}

void Profiler::on_instruction(const exec::Executed& executed) {
  Counts& counts = tally_of(executed.site.code).counts;
  counts.instructions += executed.count;
  counts.active_lanes += uint64_t{executed.count} * exec::lane_count(executed.site.lanes);
  const uint64_t flops = uint64_t{executed.flops} * exec::lane_count(executed.enabled);
  counts.flops += flops;
  if (executed.site.code.instruction->is(ir::Opcode::Mma, ir::Opcode::Wmma, ir::Opcode::Wgmma)) {
    counts.tensor_flops += flops;
  }
  if (executed.is_branch) {
    ++counts.branches;
    if (executed.enabled != 0 && executed.enabled != executed.site.lanes)
      ++counts.divergent_branches;
  }
}

report::KernelProfile Profiler::summarise() {
  count_open_request();
  std::multimap<std::vector<unsigned>, const decltype(tallies_)::value_type*> in_program_order;
  for (const auto& entry : tallies_) {
    std::vector<unsigned> ptx_lines;
    for (const exec::CodePoint* code = &entry.first; code != nullptr; code = code->caller)
      ptx_lines.push_back(code->instruction->ptx_line);
    in_program_order.emplace(std::move(ptx_lines), &entry);
  }

  report::KernelProfile profile = kernel_;
  for (const auto& [ptx_lines, entry] : in_program_order) {
    const auto& [code, tally] = *entry;
    report::LineProfile& line = profile.lines[report::place_of(code)];
    profile.total += tally.counts;
    line.counts += tally.counts;
    if (tally.costliest) add_example(line.examples, *tally.costliest);
  }
  return profile;
}

}  // namespace cuemu::profile
