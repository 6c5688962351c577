#include "timing/crowd.h"

#include <algorithm>
#include <cmath>

namespace cuemu::timing {
namespace {

constexpr double kTripsForASwap = 1.55;  // an atomic finds no copy in the near half of L2
// The share of the waiting tries that one stands behind: of those at its address, and at others.
constexpr double kOwnQueueAhead = 0.45;
constexpr double kOtherQueueAhead = 0.7;
constexpr double kTriesUntilOut = 1.9;  // each new extreme beats half of those that are left
constexpr double kTriesOfALateOffer = 1.4;
// So many new extremes show that the old one would have stopped hardly any thread.
constexpr double kTurnsIfAllTry = 6;

}  // namespace

double time_of_a_swap(const Card& card) {
  return kTripsForASwap * (card.l2_latency.least + card.l2_latency.spread);
}

void Crowd::join(const exec::Access& access, exec::Mask lanes) {
  if (lanes == 0) return;
  threads_ += exec::lane_count(lanes);
  ++warps_;
  std::vector<Touch> touches;
  append_turns(access, lanes, {.kind = Touch::Atomic}, touches);
  for (const Touch& touch : touches) first_tries_.add(touch, touch.amount);
}

void Crowd::count_turn(unsigned earlier) {
  addresses_ += earlier == 0;
  ++turns_;
  squared_turns_ += 2.0 * earlier + 1;
}

Crowd::Queueing Crowd::end(Contest contest) {
  if (threads_ == 0) return {};
  first_tries_.end_wave();
  const double queue = first_tries_.cycles();  // for one try of each thread
  const double rivals = threads_ / std::max(addresses_, 1.0);
  const double own = std::min(1.0, rivals * card_.atomic_turn / queue);
  const double turn = queue * std::lerp(kOtherQueueAhead, kOwnQueueAhead, own);
  // At the address of an average turn.
  double turns = squared_turns_ / std::max(turns_, 1.0);
  if (contest == Contest::Turns)
    return {turns * turn, turn * std::min({turns, turns * turns / rivals, 2 * rivals}) / 2};

  // Rising values are each a new extreme here. On a GPU only a warp's own lanes keep their order.
  turns = std::min(turns, threads_ / warps_ * (1 + std::log2(warps_)));
  // Here most threads see an extreme that beats their value, and offer nothing. On a GPU they all
  // look at once.
  const double offers_here = std::min(tries_, std::max(peeks_, threads_)) / threads_;
  const double offers = std::max(offers_here, std::min(1.0, turns / kTurnsIfAllTry));
  // ptxas has one lane do an atomicMax for a warp that has one address.
  if (contest == Contest::ExtremeAtOnce)
    return {queue * offers * (addresses_ > 1 ? 1 : warps_ / threads_)};
  const double queueing = contest == Contest::ExtremeOrOut
                              ? queue * offers * kTriesUntilOut
                              : queue * offers_here * kTriesOfALateOffer + turns * turn;
  return {std::hypot(turns * time_of_a_swap(card_), queueing)};
}

}  // namespace cuemu::timing
