#include "exec/instructions/special_registers.h"

#include <algorithm>
#include <chrono>

#include "exec/block.h"

namespace cuemu::exec {
namespace {

constexpr uint64_t kMegahertz = 1410;
constexpr uint64_t kWarpsPerMultiprocessor = 64;

using Reader = uint64_t (*)(Warp& warp, unsigned lane);

const Launch& launch_of(const Warp& warp) { return warp.machine().launch; }

// Clocks follow real time, so a kernel that waits for one waits as long as it would on a GPU.
uint64_t nanoseconds(Warp& warp) {
  warp.note_poll(0, 0);
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

uint64_t cycles(Warp& warp, unsigned /*lane*/) {
  const uint64_t now = nanoseconds(warp);
  return now / 1000 * kMegahertz + now % 1000 * kMegahertz / 1000;
}

struct SpecialRegister {
  std::string_view name;
  Reader read;
  bool varies_by_lane = false;
};

constexpr SpecialRegister kRegisters[] = {
    {"%laneid", [](Warp&, unsigned lane) -> uint64_t { return lane; }, true},
    {"%lanemask_eq", [](Warp&, unsigned lane) { return uint64_t{1} << lane; }, true},
    {"%lanemask_lt", [](Warp&, unsigned lane) { return (uint64_t{1} << lane) - 1; }, true},
    {"%lanemask_le", [](Warp&, unsigned lane) { return (uint64_t{2} << lane) - 1; }, true},
    {"%lanemask_ge", [](Warp&, unsigned lane) { return -(uint64_t{1} << lane); }, true},
    {"%lanemask_gt", [](Warp&, unsigned lane) { return -(uint64_t{2} << lane); }, true},
    {"%warpid", [](Warp& warp, unsigned) -> uint64_t { return warp.index(); }},
    {"%nwarpid", [](Warp&, unsigned) { return kWarpsPerMultiprocessor; }},
    {"%smid",
     [](Warp& warp, unsigned) { return warp.block().index() % launch_of(warp).multiprocessors; }},
    {"%nsmid", [](Warp& warp, unsigned) -> uint64_t { return launch_of(warp).multiprocessors; }},
    {"%gridid", [](Warp& warp, unsigned) { return warp.machine().grid_id; }},
    {"%clock", cycles},
    {"%clock64", cycles},
    {"%clock_hi", [](Warp& warp, unsigned) { return cycles(warp, 0) >> 32; }},
    {"%globaltimer", [](Warp& warp, unsigned) { return nanoseconds(warp); }},
    {"%globaltimer_lo", [](Warp& warp, unsigned) { return nanoseconds(warp); }},
    {"%globaltimer_hi", [](Warp& warp, unsigned) { return nanoseconds(warp) >> 32; }},
    {"%envreg1", [](Warp& warp, unsigned) { return launch_of(warp).grid_workspace >> 32; }},
    {"%envreg2", [](Warp& warp, unsigned) { return launch_of(warp).grid_workspace; }},
    {"%reserved_smem_offset_1", [](Warp&, unsigned) -> uint64_t { return kReservedSharedAddress; }},
    {"%dynamic_smem_size",
     [](Warp& warp, unsigned) -> uint64_t { return launch_of(warp).dynamic_shared_bytes; }},
    {"%total_smem_size",
     [](Warp& warp, unsigned) -> uint64_t { return round_up(warp.machine().shared_bytes(), 128); }},
};

// Nearly every kernel starts with these, so they get steps of their own.
bool emit_index_register(Decoder& decoder, std::string_view name, Slot result) {
  const size_t axis = std::string_view("xyz").find(name.back());
  const std::string_view vector = name.substr(0, name.size() - 2);
  if (axis == std::string_view::npos || result.width != 4) return false;
  const auto emit_uniform = [&](auto shape_of) {
    const auto side = std::array{&Dim3::x, &Dim3::y, &Dim3::z}[axis];
    decoder.emit_vectorised([=](Warp& warp, Mask lanes) {
      const uint32_t value = shape_of(warp).*side;
      warp.registers().write<uint32_t>(result, lanes, [=](unsigned) { return value; });
    });
  };
  if (vector == "%tid") {
    decoder.emit_vectorised([=](Warp& warp, Mask lanes) {
      const uint32_t* const index = warp.thread_index(axis).data();
      warp.registers().write<uint32_t>(result, lanes, [=](unsigned lane) { return index[lane]; });
    });
  } else if (vector == "%ntid") {
    emit_uniform([](const Warp& warp) -> const Dim3& { return launch_of(warp).block; });
  } else if (vector == "%ctaid") {
    emit_uniform([](const Warp& warp) -> const Dim3& { return warp.block().coordinates(); });
  } else if (vector == "%nctaid") {
    emit_uniform([](const Warp& warp) -> const Dim3& { return launch_of(warp).grid; });
  } else {
    return false;
  }
  return true;
}

}  // namespace

void emit_special_register(Decoder& decoder, std::string_view name, Slot result) {
  if (emit_index_register(decoder, name, result)) return;
  const auto* const special = std::ranges::find(kRegisters, name, &SpecialRegister::name);
  if (special == std::end(kRegisters)) throw Refusal("the special register " + std::string(name));
  decoder.emit([=](Warp& warp, Mask lanes) {
    if (!special->varies_by_lane)
      return warp.registers().fill(result, lanes, special->read(warp, 0));
    Values values;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = special->read(warp, lane);
    warp.registers().set_values(result, lanes, values);
  });
}

}  // namespace cuemu::exec
