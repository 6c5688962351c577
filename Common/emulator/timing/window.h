// The stretches of code within which ptxas reorders instructions, each in its new order.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "exec/site.h"
#include "timing/lowering.h"

namespace cuemu::timing {

// One warp cannot send requests closer together than this, and sees a turn as two cycles.
inline constexpr double kCyclesBetweenRequests = 4;

// A segment, with those that a warp ran next if ptxas would join them: further passes of a loop
// that it unrolls, and the sides of a branch that it predicates.
struct Window {
  struct Step : Price {
    enum Kind : uint8_t { Plain, Memory, Branch, Wait };

    exec::CodePoint code;
    uint32_t position = 0;   // in the order of the PTX
    uint32_t first_use = 0;  // in `slots`
    uint32_t end_of_uses = 0;
    uint32_t result = 0;  // a slot
    Kind kind = Plain;
  };

  std::vector<exec::CodePoint> segments;
  uint32_t length = 0;
  uint32_t stage = 0;                                       // of the kernel
  std::vector<std::pair<exec::CodePoint, Window*>> longer;  // by what comes next; null if it ends

  // The rest is filled in when a warp first runs it.
  std::vector<Step> steps;
  std::vector<uint32_t> slots;
  std::vector<std::pair<uint32_t, uint32_t>> outputs;  // from a temporary slot to a register's
  Demand demand{};                                     // of all its steps, but for their requests
  std::vector<const ir::Instruction*> instructions;    // by position
  std::vector<bool> gathers;  // by position: a store that is issued right after another
  double skipped = 0;         // instructions that are issued with no lane
  bool ends_at_barrier = false;
  exec::CodePoint next;  // the instruction after its last

  std::vector<Demand> spent;  // by position, over the launch: on requests, and waiting
  double runs = 0;
};

class Windows {
 public:
  explicit Windows(Lowering& lowering) : lowering_(lowering) {}

  const Lowered& lowered(exec::CodePoint code);
  Window& starting_at(exec::CodePoint segment);
  // Null if the segment begins a new window.
  Window* extended(Window& window, exec::CodePoint segment);
  void schedule(Window& window);

  // A warp keeps a time in each: when a register, or a temporary of the window in hand, is ready.
  uint32_t slot_count() const { return slot_count_; }
  const std::deque<Window>& all() const { return all_; }

 private:
  bool joins(const Window& window, exec::CodePoint segment);
  uint32_t first_slot_of(const ir::Function& function);

  Lowering& lowering_;
  const ir::Function* last_function_ = nullptr;
  const LoweredBody* last_body_ = nullptr;
  std::deque<Window> all_;
  std::map<exec::CodePoint, Window*> starts_;
  std::map<const ir::Function*, uint32_t> first_slots_;
  std::vector<uint32_t> temporaries_;  // by position
  uint32_t slot_count_ = 0;
};

}  // namespace cuemu::timing
