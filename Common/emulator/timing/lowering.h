// A guess at the machine code that ptxas makes of a function. The emulator reads only PTX, so it
// imitates the few optimisations that change a kernel's time by much.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "ir/function.h"
#include "timing/prices.h"

namespace cuemu::timing {

struct Lowered : Price {
  std::vector<uint32_t> uses;  // registers, once products are fused into sums

  // Neighbouring words of shared memory are moved by one wide access, which the first stands for.
  unsigned width = 0;
  std::optional<uint32_t> merged_into;

  bool one_address = false;  // an atomic whose address is the same for all threads of a block
  bool aggregated = false;   // an atomic that one lane does for the whole warp
  bool increments = false;   // it adds 1 and wants no result, which shared memory does by counting

  // Counts the outermost loops up to it, and the stretches between them.
  uint32_t stage = 0;

  bool steers = false;  // it steps a register by a constant, tests one, or branches

  // A segment is a basic block, or the part of one that ends at a call or a barrier. These are set
  // for its first instruction.
  uint32_t length = 0;
  bool unrolls = false;  // it is a whole loop, which ptxas unrolls
  bool flat = false;     // it is in a loop that ptxas writes out in full
  bool follows = false;  // it is scheduled with the segment before, as the branch is predicated
  uint32_t reach = 0;    // the last instruction at which such a follower may begin
};
using LoweredBody = std::vector<Lowered>;

// Lowers each function once. Any thread may ask.
class Lowering {
 public:
  explicit Lowering(const Card& card) : card_(card) {}
  const LoweredBody& of(const ir::Function& function);

 private:
  const Card& card_;
  std::mutex mutex_;
  std::map<const ir::Function*, LoweredBody> bodies_;
};

}  // namespace cuemu::timing
