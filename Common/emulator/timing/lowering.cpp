#include "timing/lowering.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "ir/contraction.h"
#include "timing/values.h"

namespace cuemu::timing {
namespace {

using ir::Instruction;
using ir::Operand;
using Op = ir::Opcode;

// In instructions, as seen in what ptxas 13.0 makes of learners' kernels.
constexpr float kLongestUnrolled = 25;
constexpr float kLongestUnrolledForLoads = 45;
constexpr float kLongestPredicated = 9;
constexpr int64_t kLongestWrittenOut = 4096;  // of PTX
constexpr float kCyclesToVote = 60;           // on which lane does an atomic for its warp

bool is_integer(const Instruction& instruction) {
  return !instruction.types.empty() && ptx::is_integer(instruction.types[0]);
}

bool by_constant(const Instruction& instruction) {
  return instruction.operands.size() == 3 && instruction.operands[2].kind == Operand::Kind::Integer;
}

// Whether one machine instruction does the work of both, the second using the first's result.
bool can_fuse(const Instruction& first, const Instruction& second) {
  if (first.is(Op::And, Op::Or, Op::Xor, Op::Setp)) return second.is(Op::And, Op::Or, Op::Xor);
  if (!is_integer(first) || !second.is(Op::Add, Op::Sub) || !is_integer(second)) return false;
  return first.is(Op::Add, Op::Sub, Op::Mul) || (first.is(Op::Shl) && by_constant(first));
}

class Lowerer {
 public:
  Lowerer(const ir::Function& function, const Card& card)
      : card_(card),
        body_(ir::contracted(function)),
        values_(body_, function.syntax.registers.size()),
        lowered_(body_.size()) {
    for (uint32_t at = 0; at < body_.size(); ++at) {
      static_cast<Price&>(lowered_[at]) = price_of(body_[at], card);
      lowered_[at].uses = body_[at].uses;
    }
    find_segments();
    find_stages();
    if (function.module.debug) return;
    for (uint32_t at = 0; at < body_.size(); ++at) simplify(at);
    load_doubles();
    for (uint32_t at = 0; at < body_.size(); at += lowered_[at].length) merge_accesses(at);
    for (uint32_t at = 0; at < body_.size(); at += lowered_[at].length) shape_branch(at);
    for (const auto& [first, last] : loops_) write_out(first, last);
  }

  LoweredBody take() { return std::move(lowered_); }

 private:
  bool ends_segment(uint32_t at) const {
    return body_[at].is(Op::Bra, Op::Brx, Op::Call, Op::Ret, Op::Exit) ||
           body_[at].is_block_barrier();
  }

  void find_segments() {
    std::vector<bool> begins(body_.size() + 1);
    for (const ir::ControlFlow::Node& node : body_.front().function->flow.nodes) {
      if (node.begin < node.end) begins[node.begin] = true;
    }
    uint32_t first = 0;
    for (uint32_t at = 0; at < body_.size(); ++at) {
      if (begins[at] || (at > 0 && ends_segment(at - 1))) first = at;
      ++lowered_[first].length;
      if (const auto target = body_[at].target(); target && *target <= at) {
        loops_.emplace_back(*target, at);
      }
    }
  }

  void find_stages() {
    std::vector<int> opened(body_.size() + 1);
    for (const auto& [first, last] : loops_) ++opened[first], --opened[last + 1];
    for (uint32_t at = 0, stage = 0, depth = 0; at < body_.size(); ++at) {
      const bool was_in_loop = depth > 0;
      depth += opened[at];
      stage += was_in_loop != (depth > 0);
      lowered_[at].stage = stage;
    }
  }

  void drop(uint32_t at) { static_cast<Price&>(lowered_[at]) = {}; }

  void simplify(uint32_t at) {
    const Instruction& instruction = body_[at];
    const bool unused = std::ranges::all_of(
        instruction.definitions, [&](uint32_t result) { return values_[result].uses == 0; });
    if (instruction.is_atomic()) return simplify_atomic(at, unused);
    if (instruction.is(Op::Mul) && unused) return drop(at);
    if (instruction.is(Op::Div, Op::Rem)) return simplify_division(at);
    // A constant at a fixed address is an operand of the instruction that uses it.
    if (instruction.space() == ir::Space::Const && instruction.is(Op::Ld) &&
        instruction.uses.empty()) {
      return drop(at);
    }
    for (const uint32_t use : instruction.uses) {
      if (fuse(values_[use], at)) return;
    }
  }

  bool fuse(const Value& value, uint32_t at) {
    const Instruction& first = body_[value.defined_at];
    if (value.definitions != 1 || value.defined_at >= at || !can_fuse(first, body_[at])) {
      return false;
    }
    // An index times the size of an element, added to each of several pointers.
    const bool addresses = first.has(ir::Modifier::Wide) && by_constant(first);
    if (!addresses && (value.uses != 1 || fused_.contains(value.defined_at))) return false;
    if (!addresses && in_loop_without(at, value.defined_at)) return false;
    if (first.is(Op::Mul, Op::Setp)) {
      static_cast<Price&>(lowered_[at]) = price_of(first, card_);
      if (addresses) lowered_[at].cycles = card_.multiply.cycles;
    }
    drop(value.defined_at);
    fused_.insert(at);
    return true;
  }

  bool in_loop_without(uint32_t at, uint32_t other) const {
    return std::ranges::any_of(loops_, [&](std::pair<uint32_t, uint32_t> loop) {
      const auto inside = [&](uint32_t i) { return loop.first <= i && i <= loop.second; };
      return inside(at) && !inside(other);
    });
  }

  void simplify_division(uint32_t at) {
    const Instruction& division = body_[at];
    if (!is_integer(division) || lowered_[at].blocks || division.operands.size() != 3) return;
    const Operand& divisor = division.operands[2];
    if (divisor.kind == Operand::Kind::Register) {
      const Value& value = values_[divisor.index];
      if (value.definitions != 1) return;
      const bool first = divisors_.insert(divisor.index).second;
      if (first && !in_loop_without(at, value.defined_at)) return;
    }
    static_cast<Price&>(lowered_[at]) = price_of_dividing_again(division, card_);
  }

  void simplify_atomic(uint32_t at, bool unused) {
    using enum ir::Modifier;
    const Instruction& atomic = body_[at];
    if (atomic.types.empty() || atomic.address() == nullptr) return;
    Lowered& lowered = lowered_[at];
    lowered.one_address = !values_.varies(*atomic.address());
    const Operand& amount = atomic.operands.back();
    const bool word = is_integer(atomic) && ptx::bits_of(atomic.types[0]) == 32;
    lowered.increments = word && unused && atomic.has(Add) &&
                         amount.kind == Operand::Kind::Integer && amount.value == 1;
    // Wider amounts cannot be summed across a warp, but equal ones can be counted.
    const bool counted = is_integer(atomic) && atomic.has(Add) && !values_.varies(amount);
    lowered.aggregated = lowered.one_address && (word || counted) && !atomic.has(Cas) &&
                         !atomic.has(Exch) && !atomic.has(Inc) && !atomic.has(Dec);
    if (lowered.aggregated) {
      lowered.issue += unused ? 5 : 10;
      lowered.lead = kCyclesToVote;
    }
    // Shared memory has atomics only for words. The others are loops.
    lowered.blocks = atomic.space() == ir::Space::Shared ? !word : is_swap_loop(atomic);
  }

  // Accesses merge if they differ only in their offsets, and nothing between them is in the way.
  void merge_accesses(uint32_t first) {
    using Base = std::tuple<Operand::Kind, uint32_t, std::string_view, unsigned>;
    std::map<Base, Offsets> groups;
    const auto close = [&] {
      for (const auto& [base, offsets] : groups) merge_group(offsets);
      groups.clear();
    };
    Op direction = Op::Ld;
    for (uint32_t at = first; at < first + lowered_[first].length; ++at) {
      const Instruction& access = body_[at];
      const Operand* const address = access.address();
      const ir::Space space = access.space();
      if (address == nullptr || (space != ir::Space::Shared && space != ir::Space::Generic))
        continue;
      if (std::exchange(direction, access.opcode) != access.opcode) close();
      if (!access.is(Op::Ld, Op::St) || space != ir::Space::Shared || access.order ||
          access.guard || access.types.empty() || address->parts.empty()) {
        continue;
      }
      const Operand& base = address->parts[0];
      groups[{base.kind, base.index, base.name, size_of(at)}].emplace(address->value, at);
    }
    close();
  }

  using Offsets = std::map<int64_t, uint32_t>;
  unsigned size_of(uint32_t at) const {
    return ptx::bytes_of(body_[at].types[0]) * body_[at].vector;
  }

  void merge_group(Offsets offsets) {
    const uint32_t any = offsets.begin()->second;
    const unsigned size = size_of(any);
    const unsigned zeros = std::min(4U, values_.zero_bits(body_[any].address()->parts[0]));
    for (unsigned width = 1U << zeros; width > size && size >= 4; width /= 2) {
      std::map<int64_t, std::vector<int64_t>> pieces;
      for (const auto& [offset, at] : offsets) pieces[offset & -int64_t{width}].push_back(offset);
      for (const auto& [start, members] : pieces) {
        if (members.size() * size < width) continue;
        uint32_t leader = UINT32_MAX;
        for (const int64_t offset : members) leader = std::min(leader, offsets[offset]);
        lowered_[leader].width = width;
        for (const int64_t offset : members) {
          const uint32_t at = offsets.extract(offset).mapped();
          if (at == leader) continue;
          drop(at);
          lowered_[at].merged_into = leader;
        }
      }
    }
  }

  float issue_of(uint32_t begin, uint32_t end) const {
    float issue = 0;
    for (uint32_t at = begin; at < end; ++at) issue += lowered_[at].issue;
    return issue;
  }

  static bool steps_itself(const Instruction& step) {
    return step.is(Op::Add) && by_constant(step) && step.uses == step.definitions;
  }

  // Whether the branch tests a register that the loop steps by a constant.
  bool counts_passes(uint32_t branch) const {
    if (body_[branch].uses.empty()) return false;
    const Instruction& test = body_[values_[body_[branch].uses[0]].defined_at];
    return test.is(Op::Setp) && std::ranges::any_of(test.uses, [&](uint32_t use) {
             return steps_itself(body_[values_[use].defined_at]);
           });
  }

  bool worth_unrolling(uint32_t begin, uint32_t end) const {
    bool loads = false;
    for (uint32_t at = begin; at < end; ++at) {
      if (lowered_[at].blocks) return false;
      loads |= body_[at].is(Op::Ld) && body_[at].space() != ir::Space::Const;
    }
    const float size = std::max<float>(end - begin, issue_of(begin, end));
    return size <= (loads ? kLongestUnrolledForLoads : kLongestUnrolled);
  }

  bool may_predicate(uint32_t begin, uint32_t end) const {
    if (end - begin > 4 * kLongestPredicated || issue_of(begin, end) > kLongestPredicated)
      return false;
    // A branch over nothing but a jump is that jump's condition.
    if (end == begin + 1 && body_[begin].is(Op::Bra)) return false;
    return std::none_of(body_.begin() + begin, body_.begin() + end,
                        [](const Instruction& each) { return each.is(Op::Call); });
  }

  void shape_branch(uint32_t first) {
    Lowered& segment = lowered_[first];
    const uint32_t end = first + segment.length;
    const uint32_t last = end - 1;
    const std::optional<uint32_t> target = body_[last].target();
    segment.follows = std::ranges::count(loops_, first, &std::pair<uint32_t, uint32_t>::first) == 0;
    if (!ends_segment(last)) segment.reach = end;
    if (!target) return;
    const bool varies = !body_[last].uses.empty() && values_[body_[last].uses[0]].varies;
    // A test that is the same for all lanes is made well before its branch, if there is room.
    if (varies || *target == first) lowered_[last].lead = kPredicateLatency;
    if (*target == first) {
      if (body_[first].no_unroll || !counts_passes(last)) return;
      for (uint32_t at = first; at < end; ++at) lowered_[at].steers = steps_itself(body_[at]);
      lowered_[last].steers = lowered_[values_[body_[last].uses[0]].defined_at].steers = true;
      segment.unrolls = worth_unrolling(first, end);
    } else if (*target >= end && may_predicate(end, *target)) {
      segment.reach = *target;
      predicate(last, *target);
    } else if (varies && *target >= end) {
      lowered_[last].issue += 2;  // to mark where the lanes meet again
    }
  }

  // A loop with a fixed number of passes is written out in full. Then its branches go, and so does
  // all that is computed from its counters alone.
  void write_out(uint32_t first, uint32_t last) {
    std::set<uint32_t> known;
    for (uint32_t at = first; at <= last; ++at) {
      if (!steps_itself(body_[at])) continue;
      const Value& counter = values_[body_[at].uses[0]];
      const Instruction& start = body_[counter.first_defined_at];
      if (counter.definitions == 2 && start.is(Op::Mov) && start.uses.empty() &&
          start.operands[1].kind != Operand::Kind::Special)
        known.insert(body_[at].uses[0]);
    }
    std::vector<uint32_t> folded;
    int64_t passes = 0;
    for (uint32_t at = first; at <= last; ++at) {
      const Instruction& each = body_[at];
      const bool fixed =
          (each.address() == nullptr || each.space() == ir::Space::Const) &&
          (each.is(Op::Bra) || !each.uses.empty()) &&
          std::ranges::all_of(each.uses, [&](uint32_t use) { return known.contains(use); });
      const uint32_t target = body_[at].target().value_or(at + 1);
      const bool leaves = at == last || target > last;
      if (leaves ? each.is(Op::Bra) && !fixed : target <= at) return;
      if (fixed || steps_itself(each)) folded.push_back(at);
      if (!fixed || each.definitions.empty()) continue;
      if (values_[each.definitions[0]].definitions == 1) known.insert(each.definitions[0]);
      if (each.is(Op::Setp) && by_constant(each)) passes = std::max(passes, passes_until(each));
    }
    if (passes == 0 || body_[first].no_unroll || passes * (last - first) > kLongestWrittenOut)
      return;
    for (const uint32_t at : folded) drop(at);
    for (uint32_t at = first; at <= last; ++at) lowered_[at].flat = true;
  }

  int64_t passes_until(const Instruction& test) const {
    const Value& counter = values_[test.uses[0]];
    const Instruction& step = body_[counter.defined_at];
    if (!steps_itself(step) || step.operands[2].value == 0) return 0;
    const double start = body_[counter.first_defined_at].operands[1].value;
    return std::min(std::abs((test.operands[2].value - start) / step.operands[2].value), 1e9);
  }

  // The branch goes, and the accesses that it would skip wait for its condition.
  void predicate(uint32_t branch, uint32_t target) {
    drop(branch);
    for (const uint32_t condition : body_[branch].uses) {
      lowered_[values_[condition].defined_at].latency += kPredicateLatency;
      for (uint32_t at = branch + 1; at < target; ++at) {
        if (body_[at].address() != nullptr) lowered_[at].uses.push_back(condition);
      }
    }
  }

  // An instruction has room for half of a double. A few others are kept in registers, but those of
  // a long formula, such as exp(), are each made by two moves, on which they wait.
  void load_doubles() {
    constexpr size_t kDoublesKept = 4;
    std::vector<uint32_t> users;
    std::set<int64_t> doubles;
    for (uint32_t at = 0; at < body_.size(); ++at) {
      for (const Operand& operand : body_[at].operands) {
        if (operand.kind != Operand::Kind::Float64 || static_cast<uint32_t>(operand.value) == 0)
          continue;
        doubles.insert(operand.value);
        users.push_back(at);
      }
    }
    if (doubles.size() <= kDoublesKept) return;
    for (const uint32_t at : users) lowered_[at].issue += 3;
  }

  const Card& card_;
  const std::vector<Instruction> body_;
  const Values values_;
  LoweredBody lowered_;
  std::vector<std::pair<uint32_t, uint32_t>> loops_;  // their first and last instructions
  std::set<uint32_t> fused_;                          // instructions that have taken in another
  std::set<uint32_t> divisors_;
};

}  // namespace

const LoweredBody& Lowering::of(const ir::Function& function) {
  const std::lock_guard guard(mutex_);
  LoweredBody& body = bodies_[&function];
  if (body.empty()) body = Lowerer(function, card_).take();
  return body;
}

}  // namespace cuemu::timing
