// The threads of one wave that want a turn at some addresses. Their tries queue in L2, so each turn
// waits behind those of the others.
#pragma once

#include "exec/observer.h"
#include "timing/card.h"
#include "timing/loops.h"
#include "timing/slices.h"

namespace cuemu::timing {

// Cycles for a compare-and-swap that meets no queue.
double time_of_a_swap(const Card& card);

class Crowd {
 public:
  struct Queueing {
    double cycles = 0;
    double relief = 0;  // of those, what is saved if no later wave keeps the queues full
  };

  explicit Crowd(const Card& card) : card_(card), first_tries_(card) {}

  // These lanes come to their address for the first time.
  void join(const exec::Access& access, exec::Mask lanes);
  void count_peeks(exec::Mask lanes) { peeks_ += exec::lane_count(lanes); }
  void count_tries(exec::Mask lanes) { tries_ += exec::lane_count(lanes); }
  // At an address that has had so many in this wave.
  void count_turn(unsigned earlier);

  Queueing end(Contest contest);

 private:
  const Card& card_;
  Slices first_tries_;
  double threads_ = 0;
  double warps_ = 0;
  double addresses_ = 0;
  double peeks_ = 0;
  double tries_ = 0;
  double turns_ = 0;
  double squared_turns_ = 0;  // summed over the addresses
};

}  // namespace cuemu::timing
