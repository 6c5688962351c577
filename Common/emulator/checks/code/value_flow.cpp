#include "checks/code/value_flow.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace cuemu::checks {
namespace {

using ptx::Instruction;
using ptx::Operand;

// How much of the value a register holds.
enum class Trace : uint8_t { None, Derived, Exact };

bool has_result(const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode();
  if (instruction.operands.empty() || opcode == "nanosleep" || opcode == "call") return false;
  if (opcode.starts_with("bar")) return mentions(instruction, ".red");
  return instruction.operands.front().kind != Operand::Kind::Address;
}

const Operand* address_of(const Instruction& instruction) {
  const auto address =
      std::ranges::find(instruction.operands, Operand::Kind::Address, &Operand::kind);
  return address == instruction.operands.end() ? nullptr : &*address;
}

bool is_atomic(const Instruction& instruction) {
  return instruction.opcode() == "atom" || instruction.opcode() == "red";
}

bool only_moves(const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode();
  return opcode == "mov" || opcode == "prmt" || (opcode == "cvt" && !mentions(instruction, ".f"));
}

// The registers that a value has reached. Compilers assign most registers once, so a register that
// is overwritten is not cleared.
class Spread {
 public:
  explicit Spread(const Operand& result) { mark(result, Trace::Exact); }

  Trace in_sources(const Instruction& instruction) const {
    Trace trace = Trace::None;
    for (size_t i = has_result(instruction) ? 1 : 0; i < instruction.operands.size(); ++i) {
      trace = std::max(trace, in(instruction.operands[i]));
    }
    return trace;
  }

  // Since the last time that this was asked.
  bool has_grown() { return std::exchange(grown_, false); }

  void pass_through(const Instruction& instruction, Trace trace) {
    if (!has_result(instruction)) return;
    mark(instruction.operands.front(), only_moves(instruction) ? trace : Trace::Derived);
  }

 private:
  Trace in(const Operand& operand) const {
    const bool reached = operand.kind == Operand::Kind::Register && operand.index < traces_.size();
    Trace trace = reached ? traces_[operand.index] : Trace::None;
    for (const Operand& part : operand.parts) trace = std::max(trace, in(part));
    return trace;
  }

  void mark(const Operand& operand, Trace trace) {
    for (const Operand& part : operand.parts) mark(part, trace);
    if (operand.kind != Operand::Kind::Register) return;
    if (traces_.size() <= operand.index) traces_.resize(operand.index + 1);
    grown_ |= trace > traces_[operand.index];
    traces_[operand.index] = std::max(traces_[operand.index], trace);
  }

  std::vector<Trace> traces_;
  bool grown_ = false;
};

void note_use(Uses& uses, const Instruction& instruction, Trace trace) {
  const std::string_view opcode = instruction.opcode();
  const bool stores = opcode == "st";
  if (trace == Trace::Exact) {
    uses.copied |= stores;
    uses.computed |= !stores && !only_moves(instruction) && opcode != "selp";
  }
  const bool leaves_sight =
      stores && (mentions(instruction, ".param") || mentions(instruction, ".local"));
  uses.tested |= opcode == "setp" || opcode == "set" || leaves_sight;
  if (stores || is_atomic(instruction)) {
    uses.stores.push_back(&instruction);
  } else {
    uses.spreads |= mentions(instruction, ".sync") || address_of(instruction) != nullptr;
  }
  uses.expected |= opcode == "atom" && mentions(instruction, ".cas");
}

Body after(Body body, const Instruction& instruction) {
  return body.empty() ? body : body.subspan(&instruction - body.data() + 1);
}

struct Address {
  const Operand* base = nullptr;  // null if the instruction has no address
  int64_t offset = 0;

  bool has_base_of(const Address& other) const {
    return base != nullptr && other.base != nullptr && base->kind == other.base->kind &&
           base->index == other.base->index && base->name == other.base->name;
  }
};

// Looks through the moves, conversions and added constants by which a register came by an address.
Address resolve_address(Body body, const Instruction& access) {
  const Operand* const written = address_of(access);
  if (written == nullptr) return {};
  Address address{&written->parts.front(), written->value};
  for (size_t i = body.size(); i-- > 0 && address.base->kind == Operand::Kind::Register;) {
    const std::vector<Operand>& operands = body[i].operands;
    if (operands.size() < 2 || operands[0].kind != Operand::Kind::Register ||
        operands[0].index != address.base->index) {
      continue;
    }
    const std::string_view opcode = body[i].opcode();
    if (opcode == "mov" || opcode == "cvta") {
      address.base = &operands[1];
    } else if (opcode == "add" && operands.back().kind == Operand::Kind::Integer) {
      address = {&operands[1], address.offset + operands.back().value};
    }
  }
  return address;
}

// Under -G an atomic is a call.
bool calls_atomic(const Instruction& instruction) {
  return instruction.opcode() == "call" &&
         std::ranges::any_of(instruction.operands, [](const Operand& operand) {
           return operand.name.find("tomic") != std::string_view::npos;
         });
}

unsigned line_of(const Instruction& instruction) {
  return instruction.location != nullptr ? instruction.location->line : 0;
}

// A large struct is copied by a loop of a load, a store and little else, all from one line.
bool is_in_copying_loop(Body body, const Instruction& load) {
  constexpr size_t kLongestLoop = 8;
  const Body rest = after(body, load);
  for (const Instruction& next : rest.first(std::min(rest.size(), kLongestLoop))) {
    if (line_of(next) != line_of(load)) break;
    if (next.opcode() == "bra") return body.data() + next.operands.front().index <= &load;
  }
  return false;
}

}  // namespace

Uses uses_of(Body body, const Instruction& source, std::optional<size_t> part) {
  if (!has_result(source)) return {};
  if (body.empty()) return {true, true, true, true, true};
  const Operand& result = source.operands.front();
  Spread spread(part && *part < result.parts.size() ? result.parts[*part] : result);
  Uses uses;
  // Each pass follows the value once more round any loop, and the last sees every use.
  while (spread.has_grown()) {
    uses.stores.clear();
    for (const Instruction& instruction : body) {
      const Trace trace = spread.in_sources(instruction);
      if (trace == Trace::None) continue;
      note_use(uses, instruction, trace);
      spread.pass_through(instruction, trace);
    }
  }
  return uses;
}

bool same_address(Body body, const Instruction& first, const Instruction& second) {
  const Address a = resolve_address(body, first);
  const Address b = resolve_address(body, second);
  return a.has_base_of(b) && a.offset == b.offset;
}

bool peeks_before_atomic(Body body, const Instruction& load) {
  const Uses uses = uses_of(body, load);
  const auto has_last_word = [&](const Instruction& later) {
    return is_atomic(later) ? same_address(body, load, later) : calls_atomic(later);
  };
  return uses.expected || (uses.tested && std::ranges::any_of(after(body, load), has_last_word));
}

bool loads_part_of_struct(Body body, const Instruction& load) {
  const Address address = resolve_address(body, load);
  const auto is_neighbour = [&](const Instruction& other) {
    if (other.opcode() != "ld" || line_of(other) != line_of(load)) return false;
    const Address neighbour = resolve_address(body, other);
    return neighbour.has_base_of(address) && neighbour.offset != address.offset;
  };
  return is_in_copying_loop(body, load) || std::ranges::any_of(body, is_neighbour);
}

bool used_unconditionally(Body body, const Instruction& source) {
  if (!has_result(source)) return false;
  Spread spread(source.operands.front());
  bool used = false;
  for (const Instruction& instruction : after(body, source)) {
    const std::string_view opcode = instruction.opcode();
    if (opcode == "bra" || opcode == "ret" || opcode == source.opcode()) break;
    const Trace trace = spread.in_sources(instruction);
    if (trace == Trace::None) continue;
    if (opcode == "selp" || instruction.guard || mentions(instruction, ".param")) return false;
    used |= !only_moves(instruction);
    spread.pass_through(instruction, trace);
  }
  return used;
}

}  // namespace cuemu::checks
