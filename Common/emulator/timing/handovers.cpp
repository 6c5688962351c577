#include "timing/handovers.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cuemu::timing {
namespace {

constexpr double kTripsForASwap = 1.55;  // an atomic finds no copy in the near half of L2
constexpr double kQueueAhead = 0.45;  // the share of the waiting threads that a try stands behind

}  // namespace

void Handovers::on_access(const exec::Access& access) {
  const ir::Instruction* const instruction = access.site.code.instruction;
  drew_work_ |= loops_.draws.contains(instruction);
  if (loops_.polls.empty()) return;
  Block& block = blocks_[access.site.block];
  if (loops_.polls.contains(instruction)) return poll(block, access);
  Warp& warp = block.warps[access.site.warp];
  if (access.action == exec::Action::Load) return warp.wait(Step::Load, trip());
  warp.wait(Step::Other, 0);
  write(block, access);
}

void Handovers::on_fence(const exec::Site& site, exec::Scope scope) {
  if (scope >= exec::Scope::Device)
    blocks_[site.block].warps[site.warp].wait(Step::Fence, 2 * trip());
}

void Handovers::on_barrier_release(uint64_t block, unsigned /*barrier*/,
                                   std::span<const exec::Mask> /*arrived*/) {
  auto& warps = blocks_[block].warps;
  warps.fill({std::ranges::max(warps, {}, &Warp::since).since});
}

// Loads in a row are under way together.
void Handovers::Warp::wait(Step step, double cycles) {
  if (std::exchange(last, step) != step) since += cycles;
}

void Handovers::poll(Block& block, const exec::Access& access) {
  block.place = access.site.code;
  block.ready = 0;
  block.warps = {};
  block.warps[access.site.warp].since = trip();
  exec::Mask& polled = block.polled[access.site.warp];
  pollers_ += std::popcount(access.site.lanes & ~polled);
  polled |= access.site.lanes;
  for (const unsigned lane : exec::EachLane(access.site.lanes)) {
    const uint64_t address = access.allocation->address + access.offsets[lane];
    Role& role = block.roles.try_emplace(address, Role::Holds).first->second;
    if (role == Role::Released) role = Role::Holds;
    // A swap that succeeds makes every other that is under way fail.
    if (access.action == exec::Action::Atomic && (access.unchanged >> lane & 1) == 0) {
      lengthen(block, chains_[address], kTripsForASwap * trip());
      block.warps[access.site.warp].since = 0;
    }
    if (const auto chain = chains_.find(address); chain != chains_.end())
      block.ready = std::max(block.ready, chain->second.cycles);
  }
}

// A plain store may give up a lock, but is not taken for a flag.
void Handovers::write(Block& block, const exec::Access& access) {
  const bool plain = access.order == exec::Order::Weak;
  const bool has_polled = block.place.instruction != nullptr;
  if (plain && !has_polled) return;
  const double cycles = block.warps[access.site.warp].since + trip();
  for (const unsigned lane : exec::EachLane(access.site.lanes & ~access.unchanged)) {
    const uint64_t address = access.allocation->address + access.offsets[lane];
    const auto role = block.roles.find(address);
    if (role == block.roles.end() && !plain) {
      block.roles.emplace(address, Role::Published);
      if (has_polled) lengthen(block, chains_[address] = {block.ready}, cycles);
    } else if (role != block.roles.end() && role->second == Role::Holds) {
      role->second = Role::Released;
      lengthen(block, chains_[address], cycles);
    }
  }
}

void Handovers::lengthen(const Block& block, Chain& chain, double cycles) {
  chain.cycles += cycles;
  ++chain.turns;
  if (chain.cycles <= longest_.cycles) return;
  longest_ = chain;
  place_ = block.place;
}

// Each turn also queues behind the tries of the threads that still wait at its address.
Waiting Handovers::longest(double at_once) const {
  if (chains_.empty()) return {};
  const double rivals = pollers_ / static_cast<double>(chains_.size());
  const double waiting = std::min(rivals * at_once, rivals - std::min(longest_.turns, rivals) / 2);
  return {longest_.cycles + longest_.turns * waiting * kQueueAhead * card_.atomic_turn, place_};
}

}  // namespace cuemu::timing
