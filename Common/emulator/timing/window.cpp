#include "timing/window.h"

#include <algorithm>
#include <utility>

namespace cuemu::timing {
namespace {

constexpr size_t kPassesUnrolled = 4;
constexpr size_t kMostSegmentsJoined = 48;
// The results of a thread's loads in flight need registers, and ptxas spares only so many. It
// unrolls a loop within the 32 that allow full occupancy.
constexpr size_t kLoadsInFlight = 32;
constexpr size_t kWordsInFlightIfUnrolled = 16;
constexpr size_t kStoresCompared = 16;
constexpr double kLoadLatencyExpected = 300;
constexpr double kSharedLatencyExpected = 30;

Window::Step::Kind kind_of(const ir::Instruction& instruction) {
  if (instruction.address() != nullptr) return Window::Step::Memory;
  if (instruction.is(ir::Opcode::Cp)) return Window::Step::Wait;
  return instruction.is(ir::Opcode::Bra) ? Window::Step::Branch : Window::Step::Plain;
}

// Two places are known to differ only if they are at different offsets from one pointer. A store
// that stands later in the function is of an earlier pass, since when the pointer may have moved.
bool may_alias(const ir::Instruction& load, const ir::Instruction& store) {
  if (load.has(ir::Modifier::Nc)) return false;
  const ir::Operand& a = *load.address();
  const ir::Operand& b = *store.address();
  return &store > &load || a.value == b.value || a.parts.empty() || b.parts.empty() ||
         a.parts[0].kind != b.parts[0].kind || a.parts[0].index != b.parts[0].index;
}

// Decides how early each instruction of a window could start, as a list scheduler would.
class Planner {
 public:
  explicit Planner(bool unrolled) : unrolled_(unrolled) {}

  // Takes the instructions in the order of the PTX, each with the time at which its operands are
  // ready and the longest chain of loads that leads to them. Gives its start, and the time of its
  // result.
  std::pair<double, double> place(const ir::Instruction& instruction, const Price& price,
                                  double ready, unsigned loads_before) {
    double start = std::max(ready, fence_);
    double latency = price.latency;
    const ir::Space space = instruction.space();
    if (instruction.address() != nullptr && space != ir::Space::Param &&
        space != ir::Space::Const) {
      // A load stays behind any store that might be to the same place.
      const bool load = instruction.is(ir::Opcode::Ld, ir::Opcode::Ldmatrix) ||
                        instruction.has(ir::Modifier::Load);
      Order& order = orders_[space == ir::Space::Generic ? ir::Space::Global : space];
      if (!load) start = std::max(start, order.any);
      for (const auto& [store, time] : order.stores) {
        if (load && may_alias(instruction, *store)) start = std::max(start, time);
      }
      if (load && space != ir::Space::Shared) {
        const size_t most = unrolled_ ? kWordsInFlightIfUnrolled : kLoadsInFlight;
        const bool by_words = unrolled_ && !instruction.types.empty();
        const size_t places =
            by_words ? std::clamp<size_t>(
                           ptx::bytes_of(instruction.types[0]) * instruction.vector / 4, 1, most)
                     : 1;
        if (loads_.size() + places > most)
          start = std::max(start, loads_[loads_.size() + places - most - 1]);
        // Nor does it pass one that is third in a chain of loads, as in x[i] < x[best].
        start = std::max(start, chained_);
        if (loads_before >= 2) chained_ = start;
        latency = kLoadLatencyExpected;
        loads_.insert(loads_.end(), places, start + latency);
      }
      if (load && space == ir::Space::Shared && price.issue > 0) {
        start = std::max(start, next_shared_load_);
        next_shared_load_ = start + kCyclesBetweenRequests;
        latency = kSharedLatencyExpected;
      }
      order.any = std::max(order.any, start);
      if (!load) order.stores.emplace_back(&instruction, start);
      if (order.stores.size() > kStoresCompared) order.stores.pop_front();
    }
    const bool stays =
        instruction.is(ir::Opcode::Bra, ir::Opcode::Ret, ir::Opcode::Call, ir::Opcode::Cp) ||
        instruction.is_block_barrier();
    if (price.blocks || (stays && price.issue > 0)) fence_ = start = std::max(start, latest_);
    latest_ = std::max(latest_, start);
    return {start, start + latency};
  }

 private:
  struct Order {
    std::deque<std::pair<const ir::Instruction*, double>> stores;
    double any = 0;
  };
  bool unrolled_;
  std::map<ir::Space, Order> orders_;
  std::vector<double> loads_;
  double chained_ = 0;
  double next_shared_load_ = 0;
  double fence_ = 0;
  double latest_ = 0;
};

}  // namespace

const Lowered& Windows::lowered(exec::CodePoint code) {
  if (code.instruction->function != last_function_) {
    last_function_ = code.instruction->function;
    last_body_ = &lowering_.of(*last_function_);
  }
  return (*last_body_)[code.instruction - last_function_->body.data()];
}

Window& Windows::starting_at(exec::CodePoint segment) {
  Window*& window = starts_[segment];
  if (window == nullptr) {
    window = &all_.emplace_back();
    window->segments = {segment};
    window->length = lowered(segment).length;
    while (segment.caller != nullptr) segment = *segment.caller;
    window->stage = lowered(segment).stage;
  }
  return *window;
}

bool Windows::joins(const Window& window, exec::CodePoint segment) {
  const exec::CodePoint last = window.segments.back();
  if (segment.caller != last.caller ||
      segment.instruction->function != last.instruction->function) {
    return false;
  }
  const bool jumps = segment.instruction > last.instruction + lowered(last).length &&
                     segment.instruction->index() > lowered(last).reach;
  if (lowered(last).flat && lowered(segment).flat)
    return !jumps && window.segments.size() < kMostSegmentsJoined &&
           !last.instruction[lowered(last).length - 1].is_block_barrier();
  if (segment == last) return lowered(last).unrolls && window.segments.size() < kPassesUnrolled;
  return segment.instruction > last.instruction && lowered(segment).follows &&
         segment.instruction->index() <= lowered(last).reach &&
         window.segments.size() < kMostSegmentsJoined;
}

Window* Windows::extended(Window& window, exec::CodePoint segment) {
  for (const auto& [next, longer] : window.longer) {
    if (next == segment) return longer;
  }
  Window* longer = nullptr;
  // Branches that depend on data give very many paths, of which only the first are joined.
  constexpr size_t kMostWindows = 4096;
  if (all_.size() < kMostWindows && joins(window, segment)) {
    longer = &all_.emplace_back();
    longer->segments = window.segments;
    longer->segments.push_back(segment);
    longer->length = window.length + lowered(segment).length;
  }
  window.longer.emplace_back(segment, longer);
  return longer;
}

uint32_t Windows::first_slot_of(const ir::Function& function) {
  const auto [entry, added] = first_slots_.try_emplace(&function, slot_count_);
  if (added) slot_count_ += function.syntax.registers.size();
  return entry->second;
}

void Windows::schedule(Window& window) {
  const uint32_t registers = first_slot_of(*window.segments.front().instruction->function);
  while (temporaries_.size() < window.length) temporaries_.push_back(slot_count_++);
  std::map<uint32_t, uint32_t> producers;  // the position that last wrote each register
  std::vector<std::pair<double, double>> times;
  std::vector<unsigned> chains;  // by position: the loads on the way to its result
  Planner planner(lowered(window.segments.front()).unrolls);

  const auto add_step = [&](exec::CodePoint code, const Price& price, uint32_t segment_position,
                            uint32_t first) {
    const Lowered& machine = lowered(code);
    Window::Step step{price, code, static_cast<uint32_t>(times.size())};
    step.kind = kind_of(*code.instruction);
    step.first_use = window.slots.size();
    double ready = 0;
    unsigned loads_before = 0;
    const auto wait_for = [&](uint32_t position) {
      window.slots.push_back(temporaries_[position]);
      ready = std::max(ready, times[position].second);
      loads_before = std::max(loads_before, chains[position]);
    };
    for (const uint32_t use : machine.uses) {
      const auto producer = producers.find(use);
      producer == producers.end() ? window.slots.push_back(registers + use)
                                  : wait_for(producer->second);
    }
    if (machine.merged_into) wait_for(segment_position + *machine.merged_into - first);
    step.end_of_uses = window.slots.size();
    step.result = temporaries_[step.position];
    for (const uint32_t result : code.instruction->definitions) producers[result] = step.position;
    times.push_back(planner.place(*code.instruction, price, ready, loads_before));
    chains.push_back(loads_before + (code.instruction->is(ir::Opcode::Ld) &&
                                     code.instruction->space() == ir::Space::Global));
    window.demand[kIssue] += price.issue;
    window.demand[price.unit] += price.cycles;
    window.steps.push_back(step);
    window.instructions.push_back(code.instruction);
  };

  for (const exec::CodePoint& segment : window.segments) {
    // Predicated instructions are issued even when no lane wants them.
    for (; window.next.instruction != nullptr && window.next.instruction < segment.instruction;
         ++window.next.instruction) {
      window.skipped += lowered(window.next).issue;
    }
    const uint32_t position = times.size();
    const Lowered& head = lowered(segment);
    const bool goes_round = head.unrolls && &segment != &window.segments.back();
    window.next = segment;
    for (uint32_t i = 0; i < head.length; ++i, ++window.next.instruction) {
      // Of the passes that are joined, only the last counts, tests and branches.
      const bool steers = goes_round && lowered(window.next).steers;
      add_step(window.next, steers ? Price{} : Price(lowered(window.next)), position,
               segment.instruction->index());
    }
  }
  window.demand[kIssue] += window.skipped;
  const ir::Instruction& last = window.next.instruction[-1];
  window.ends_at_barrier = last.is_block_barrier() && !last.has(ir::Modifier::Arrive);
  for (const auto& [result, position] : producers) {
    window.outputs.emplace_back(temporaries_[position], registers + result);
  }
  std::ranges::stable_sort(window.steps, {},
                           [&](const Window::Step& step) { return times[step.position].first; });
  window.spent.resize(window.length);
  window.gathers.resize(window.length);
  double last_store = -kLoadLatencyExpected;
  for (const Window::Step& step : window.steps) {
    if (!step.code.instruction->is(ir::Opcode::St)) continue;
    const double start = times[step.position].first;
    window.gathers[step.position] =
        start - std::exchange(last_store, start) < kLoadLatencyExpected / 4;
  }
}

}  // namespace cuemu::timing
