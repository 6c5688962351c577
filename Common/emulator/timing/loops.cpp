#include "timing/loops.h"

#include <algorithm>
#include <span>

#include "ir/value_flow.h"
#include "timing/prices.h"

namespace cuemu::timing {
namespace {

using Loop = std::span<const ir::Instruction>;  // from a label to a branch back to it

// The innermost, or an empty one.
Loop loop_around(const ir::Instruction& instruction) {
  const Loop body = instruction.function->body;
  for (const ir::Instruction& later : body.subspan(instruction.index())) {
    const std::optional<uint32_t> first = later.target();
    if (first && *first <= instruction.index())
      return body.subspan(*first, later.index() - *first + 1);
  }
  return {};
}

using Users = std::vector<const ir::Instruction*>;

// Follows the result once round the loop, and through shared memory.
Users users_of(const ir::Instruction& source, Loop loop) {
  Users users;
  std::set<uint32_t> derived(source.definitions.begin(), source.definitions.end());
  bool in_shared = false;
  for (size_t step = 1; step < loop.size(); ++step) {
    const ir::Instruction& next = loop[(&source - loop.data() + step) % loop.size()];
    const bool uses = std::ranges::any_of(next.uses, [&](auto r) { return derived.contains(r); });
    if (uses) users.push_back(&next);
    const bool shared = next.space() == ir::Space::Shared;
    in_shared |= uses && shared && next.is(ir::Opcode::St);
    if (uses || (in_shared && shared))
      derived.insert(next.definitions.begin(), next.definitions.end());
  }
  return users;
}

size_t exits_among(const Users& users, Loop loop) {
  return std::ranges::count_if(users, [&](const ir::Instruction* user) {
    const std::optional<uint32_t> label = user->target();
    return label && (*label <= loop.front().index() || *label > loop.back().index());
  });
}

bool decides_end(const ir::Instruction& source, Loop loop) {
  return exits_among(users_of(source, loop), loop) > 0;
}

// An extreme is compared with the thread's own value, and never computed with.
Contest contest_of(const ir::Instruction& poll) {
  using Op = ir::Opcode;
  using enum ir::Modifier;
  const Loop loop = loop_around(poll);
  const Users users = users_of(poll, loop);
  const auto orders = [](const ir::Instruction* user) {
    return user->is(Op::Max, Op::Min) ||
           (user->is(Op::Setp) && !user->has(Eq) && !user->has(Ne) && !user->has(Neu));
  };
  const auto computes = [](const ir::Instruction* user) {
    return user->is(Op::Add, Op::Sub, Op::Mul, Op::Mad, Op::Fma);
  };
  if (!poll.has(Cas) || std::ranges::none_of(users, orders) || std::ranges::any_of(users, computes))
    return Contest::Turns;
  return exits_among(users, loop) > 1 ? Contest::ExtremeOrOut : Contest::Extreme;
}

bool hears_other_blocks(const ir::Instruction& access) {
  if (access.space() != ir::Space::Global && access.space() != ir::Space::Generic) return false;
  return access.is(ir::Opcode::Atom) ||
         (access.is(ir::Opcode::Ld) && access.order.value_or(ir::Order::Weak) != ir::Order::Weak);
}

bool takes_a_number(const ir::Instruction& access) {
  const ir::Operand& amount = access.operands.back();
  const bool by_zero = amount.kind == ir::Operand::Kind::Integer && amount.value == 0;
  return access.has(ir::Modifier::Inc) || (access.has(ir::Modifier::Add) && !by_zero);
}

bool reads_clock(const ir::Instruction& instruction) {
  using enum ptx::Special;
  return std::ranges::any_of(instruction.operands, [](const ir::Operand& operand) {
    return operand.is(Clock) || operand.is(Globaltimer) || operand.is(GlobaltimerLo);
  });
}

// In a loop that looks at memory, the clock sets a time limit and a sleep spaces out the looks.
bool only_pauses(const ir::Instruction& instruction) {
  const bool sleeps = instruction.is(ir::Opcode::Nanosleep);
  if (!sleeps && !reads_clock(instruction)) return false;
  const Loop loop = loop_around(instruction);
  const auto looks = [&](const ir::Instruction& each) {
    return (each.address() != nullptr && !each.definitions.empty()) ||
           (sleeps && reads_clock(each));
  };
  return std::ranges::none_of(loop, looks) && (sleeps || decides_end(instruction, loop));
}

void add_poll(const ir::Instruction& poll, SteeredLoops& loops) {
  const Contest contest = loops.polls[&poll] = contest_of(poll);
  for (const ir::Instruction& earlier : Loop(poll.function->body).first(poll.index())) {
    // The compiler may have put the first try ahead of the loop.
    const bool tries = earlier.opcode == poll.opcode && earlier.modifiers == poll.modifiers &&
                       hears_other_blocks(earlier) && !takes_a_number(earlier);
    const bool peeks =
        contest != Contest::Turns && earlier.is(ir::Opcode::Ld) && earlier.space() == poll.space();
    if (!(tries || peeks) || !ir::same_address(earlier, poll)) continue;
    if (tries) loops.polls[&earlier] = contest;
    if (peeks) loops.peeks.insert(&earlier);
  }
}

// As in: if (value > *most) atomicMax(most, value).
void add_if_guarded(const ir::Instruction& atomic, SteeredLoops& loops) {
  for (const ir::Instruction& earlier : Loop(atomic.function->body).first(atomic.index())) {
    if (!earlier.is(ir::Opcode::Ld) || earlier.space() != atomic.space() ||
        !ir::same_address(earlier, atomic))
      continue;
    loops.peeks.insert(&earlier);
    loops.polls[&atomic] = Contest::ExtremeAtOnce;
  }
}

void add_loops(const ir::Function& function, SteeredLoops& loops) {
  for (const ir::Instruction& access : function.body) {
    if (only_pauses(access)) loops.pauses.insert(&access);
    if (!hears_other_blocks(access)) continue;
    if (is_swap_loop(access)) loops.polls[&access] = Contest::Turns;
    if (access.has(ir::Modifier::Max) || access.has(ir::Modifier::Min))
      add_if_guarded(access, loops);
    if (!decides_end(access, loop_around(access))) continue;
    if (takes_a_number(access)) {
      loops.draws.insert(&access);
    } else {
      add_poll(access, loops);
    }
  }
}

}  // namespace

SteeredLoops find_steered_loops(const ir::Function& kernel) {
  SteeredLoops loops;
  for (const ir::Function* function : kernel.with_callees()) add_loops(*function, loops);
  return loops;
}

}  // namespace cuemu::timing
