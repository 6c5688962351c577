// Finds the loops that go on until other threads, or the clock, say so. How often they ran on the
// emulator tells nothing of a GPU.
#pragma once

#include <map>
#include <set>

#include "exec/site.h"

namespace cuemu::timing {

// What the threads at one address are after.
enum class Contest : uint8_t {
  Turns,         // each must have its own
  Extreme,       // a maximum or a minimum, for which each swaps until it succeeds
  ExtremeOrOut,  // likewise, but one whose value has been beaten gives up
  ExtremeAtOnce  // likewise, but with one atomicMax or atomicMin, and no loop
};

struct SteeredLoops {
  // Accesses that are repeated until they succeed: a look at a flag, taking a lock, or a
  // compare-and-swap.
  std::map<const ir::Instruction*, Contest> polls;
  // Loads of an extreme, by which a thread decides whether to try at all.
  std::set<const ir::Instruction*> peeks;
  // Atomics that take the next job from a queue, until none is left.
  std::set<const ir::Instruction*> draws;
  // Reads of a clock, and sleeps, that only let time pass.
  std::set<const ir::Instruction*> pauses;

  bool swaps_for_extreme(const ir::Instruction* swap) const {
    const auto poll = polls.find(swap);
    return poll != polls.end() &&
           (poll->second == Contest::Extreme || poll->second == Contest::ExtremeOrOut);
  }
};

// The least time that such loops take in a launch, and the place of one.
struct Waiting {
  double cycles = 0;
  exec::CodePoint place;
};

// In the kernel, and in all that it calls.
SteeredLoops find_steered_loops(const ir::Function& kernel);

}  // namespace cuemu::timing
