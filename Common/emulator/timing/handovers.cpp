#include "timing/handovers.h"

#include <algorithm>
#include <utility>

namespace cuemu::timing {
namespace {

// Two halves are swapped as one word.
uint64_t word_of(const exec::Access& access, unsigned lane) {
  return (access.allocation->address + access.offsets[lane]) / 4;
}

}  // namespace

void Handovers::on_access(const exec::Access& access) {
  const ir::Instruction* const instruction = access.site.code.instruction;
  drew_work_ |= loops_.draws.contains(instruction);
  if (loops_.polls.empty()) return;
  Block& block = blocks_[access.site.block];
  if (const auto found = loops_.polls.find(instruction); found != loops_.polls.end())
    return poll(block, access, found->second);
  if (loops_.peeks.contains(instruction)) {
    crowd().count_peeks(access.site.lanes);
    join_crowd(block, access);
  }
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

void Handovers::join_crowd(Block& block, const exec::Access& access) {
  exec::Mask& polled = block.polled[access.site.warp];
  crowd().join(access, access.site.lanes & ~polled);
  polled |= access.site.lanes;
}

void Handovers::poll(Block& block, const exec::Access& access, Contest contest) {
  block.place = access.site.code;
  block.ready = 0;
  block.warps = {};
  block.warps[access.site.warp].since = trip();
  join_crowd(block, access);
  contest_ = contest;
  if (longest_.cycles == 0) longest_.place = block.place;
  crowd().count_tries(access.site.lanes);
  for (const unsigned lane : exec::EachLane(access.site.lanes)) {
    const uint64_t address = word_of(access, lane);
    Role& role = block.roles.try_emplace(address, Role::Holds).first->second;
    if (role == Role::Released) role = Role::Holds;
    // A swap that succeeds makes every other that is under way fail.
    if (access.action == exec::Action::Atomic && (access.unchanged >> lane & 1) == 0) {
      lengthen(block, chains_[address], contest == Contest::Turns ? time_of_a_swap(card_) : 0);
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
    const uint64_t address = word_of(access, lane);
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
  if (std::exchange(chain.wave, wave_) != wave_) chain.turns = 0;
  crowd().count_turn(chain.turns++);
  chain.cycles += cycles;
  if (chain.cycles > longest_.cycles) longest_ = {chain.cycles, block.place};
}

void Handovers::end_wave() {
  if (!crowd_) return;
  const auto [cycles, relief] = crowd_->end(contest_);
  queueing_ = {queueing_.cycles + cycles, relief};
  crowd_.reset();
  ++wave_;
}

Waiting Handovers::longest() const {
  return {longest_.cycles + queueing_.cycles - queueing_.relief, longest_.place};
}

}  // namespace cuemu::timing
