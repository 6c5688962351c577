// How a warp's lanes wait: for each other at *.sync instructions, and for the block at barriers.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "exec/warp.h"

namespace cuemu::exec {

void Warp::wait_at_barrier(Mask lanes, unsigned barrier, Callback finish) {
  Strand& strand = detach(lanes);
  strand.state = Strand::State::AtBarrier;
  strand.awaited = barrier;
  strand.finish = finish;
  activity_->progressed = true;
}

void Warp::release_from_barrier(unsigned barrier) {
  for (Strand& strand : strands_) {
    if (strand.state == Strand::State::AtBarrier && strand.awaited == barrier) resume(strand);
  }
}

// Completes the instruction at which a strand waited, as if that strand were running.
void Warp::resume(Strand& strand) {
  strand.state = Strand::State::Ready;
  if (strand.finish.call == nullptr) return;
  const Strand running = std::exchange(current_, strand);
  const Registers running_registers = std::exchange(registers_, strand.frame->registers);
  strand.finish(*this, strand.lanes);
  current_ = running;
  registers_ = running_registers;
}

void Warp::meet(Mask lanes, const Slot& mask, MeetingKind kind, Callback finish) {
  const auto* const named = registers_.read<Mask>(mask);
  Mask expected = 0;
  Mask name_themselves = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const bool here = (lanes & kLaneBit[lane]) != 0;
    exchange.named[lane] = here ? named[lane] : exchange.named[lane];
    expected |= here ? named[lane] : 0;
    name_themselves |= named[lane] & kLaneBit[lane];
  }
  if (const Mask strangers = lanes & ~name_themselves; strangers != 0) {
    std::array<char, 64> message{};
    std::snprintf(message.data(), message.size(), "lane %u is not in its own mask, 0x%08x",
                  first_lane(strangers), named[first_lane(strangers)]);
    fail(strangers, FaultKind::BadSync, message.data());
  }

  if ((expected & alive_) == lanes) {
    exchange.present = lanes;
    finish(*this, lanes);
    return report_meeting(site(lanes), kind);
  }
  Strand& strand = detach(lanes);
  strand.state = Strand::State::AtMeeting;
  strand.awaited = static_cast<unsigned>(kind);
  strand.finish = finish;
  hold_meetings();
}

// Releases each group of waiting lanes that give the same mask and are now all there.
void Warp::hold_meetings() {
  const auto waiting_like = [&](const Strand& strand, unsigned kind, Mask named) {
    Mask lanes = 0;
    if (strand.state != Strand::State::AtMeeting || strand.awaited != kind) return lanes;
    for (const unsigned lane : EachLane(strand.lanes)) {
      if (exchange.named[lane] == named) lanes |= kLaneBit[lane];
    }
    return lanes;
  };
  for (Mask unexamined = alive_; unexamined != 0;) {
    const unsigned lane = first_lane(unexamined);
    const auto holder = std::ranges::find_if(
        strands_, [&](const Strand& strand) { return (strand.lanes & kLaneBit[lane]) != 0; });
    if (holder == strands_.end() || holder->state != Strand::State::AtMeeting) {
      unexamined &= ~(holder == strands_.end() ? kLaneBit[lane] : holder->lanes);
      continue;
    }
    const unsigned kind = holder->awaited;
    const Mask named = exchange.named[lane];
    Mask present = 0;
    for (const Strand& strand : strands_) present |= waiting_like(strand, kind, named);
    unexamined &= ~present;
    if (present != (named & alive_)) continue;

    // Lanes that came to one instruction at different times complete it together.
    std::vector<Strand> met;
    for (Strand& strand : strands_) {
      const Mask lanes = strand.lanes & present;
      if (lanes == 0) continue;
      auto same_place = std::ranges::find_if(met, [&](const Strand& other) {
        return other.frame == strand.frame && other.next == strand.next;
      });
      if (same_place == met.end()) (same_place = met.insert(met.end(), strand))->lanes = 0;
      same_place->lanes |= lanes;
      strand.lanes &= ~lanes;
    }
    std::erase_if(strands_, [](const Strand& strand) { return strand.lanes == 0; });
    exchange.present = present;
    for (Strand& strand : met) resume(strand);
    strands_.insert(strands_.end(), met.begin(), met.end());
    Site where = site(present);
    where.code = {met.back().next[-1].source, met.back().frame->caller};
    report_meeting(where, static_cast<MeetingKind>(kind));
  }
}

void Warp::report_meeting(Site site, MeetingKind kind) {
  const Mask read_absent_lane = std::exchange(exchange.read_absent_lane, 0);
  if (!machine_.observed()) return;
  // The tiles of a warp may run one instruction together, each with its own mask.
  for (Mask rest = site.lanes; rest != 0; rest &= ~site.lanes) {
    const Mask named = exchange.named[first_lane(rest)];
    site.lanes = 0;
    for (const unsigned lane : EachLane(rest)) {
      if (exchange.named[lane] == named) site.lanes |= kLaneBit[lane];
    }
    machine_.notify(
        &Observer::on_warp_sync,
        WarpSync{site, named, read_absent_lane & site.lanes, kind == MeetingKind::SyncWarp,
                 exchange.sources.data(), exchange.offered.data()});
  }
}

}  // namespace cuemu::exec
