#include "timing/shape.h"

#include <algorithm>

#include "timing/units.h"

namespace cuemu::timing {
namespace {

constexpr unsigned kAssumedRegisters = 32;
constexpr uint64_t kWarpsToFollow = 128;
constexpr uint64_t kWidestSpacing = 33;

uint64_t round_up(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace

Shape::Shape(const exec::Launch& launch, Resources resources, const Card& card)
    : blocks(launch.grid.count()),
      warps(round_up(launch.block.count(), exec::kWarpSize) / exec::kWarpSize),
      code_length(launch.kernel->code->body.size()),
      sms(card.sms),
      spacing(std::clamp<uint64_t>(blocks * warps / kWarpsToFollow, 1, kWidestSpacing)) {
  // Each scheduler has its own registers, given out 8 a thread at a time.
  const unsigned registers = resources.registers == 0 ? kAssumedRegisters : resources.registers;
  const unsigned warps_by_registers = card.registers_per_sm / kSchedulers /
                                      (round_up(registers, 8) * exec::kWarpSize) * kSchedulers;
  const uint64_t shared = round_up(
      launch.kernel->shared_bytes + launch.dynamic_shared_bytes + card.reserved_shared_bytes, 128);
  const unsigned most_warps = card.threads_per_sm / exec::kWarpSize;
  const auto [fit, reason] = std::ranges::min(
      std::initializer_list<std::pair<uint64_t, std::string_view>>{
          {most_warps / warps, "threads"},
          {card.blocks_per_sm, "blocks"},
          {warps_by_registers / warps, "registers"},
          {card.shared_bytes_per_sm / std::max<uint64_t>(shared, 1), "shared memory"}},
      {}, &std::pair<uint64_t, std::string_view>::first);

  occupancy = {resources.registers,
               resources.spill_bytes,
               std::max<unsigned>(fit, 1),
               0,
               most_warps,
               reason};
  occupancy.fits = warps_by_registers >= warps;
  occupancy.warps = occupancy.blocks * warps;
  occupancy.waves = static_cast<double>(blocks) / wave();
  const uint64_t taken = std::min<uint64_t>(shared * occupancy.blocks, card.l1_bytes / 8 * 7);
  // The card's figure was measured with this much already taken.
  const uint64_t reserved = uint64_t{card.blocks_per_sm} * card.reserved_shared_bytes;
  l1_bytes = card.l1_bytes - taken + std::min(taken, reserved);
  const uint64_t threads = std::min(blocks, wave()) * warps * exec::kWarpSize;
  local_fills_l2 = threads * launch.kernel->local_bytes > card.l2_bytes / 3;
}

unsigned Shape::sm_of(uint64_t block) const { return (block + scatter(block / sms) % sms) % sms; }

}  // namespace cuemu::timing
