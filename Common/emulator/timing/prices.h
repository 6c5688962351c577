// What the machine code for one PTX instruction costs, with no regard to its neighbours.
#pragma once

#include "ir/instruction.h"
#include "timing/card.h"
#include "timing/units.h"

namespace cuemu::timing {

// What a branch, or a predicated access, waits for its condition beyond an ordinary use.
inline constexpr float kPredicateLatency = 9;

// The memory that an instruction touches is priced apart, request by request.
struct Price {
  float issue = 0;  // none, if ptxas makes no instruction of it
  Unit unit = kIssue;
  float cycles = 0;  // of that unit
  float latency = 0;
  bool blocks = false;  // nothing that follows starts before it has ended
  float lead = 0;       // from its operands to its start: to test a condition, or to hold a vote
};

// An atomic on a single half, of which ptxas makes a compare-and-swap loop.
bool is_swap_loop(const ir::Instruction& instruction);

Price price_of(const ir::Instruction& instruction, const Card& card);
// Of a 32-bit integer division whose divisor's reciprocal is at hand.
Price price_of_dividing_again(const ir::Instruction& instruction, const Card& card);

}  // namespace cuemu::timing
