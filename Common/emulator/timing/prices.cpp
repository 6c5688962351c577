#include "timing/prices.h"

#include <algorithm>

namespace cuemu::timing {
namespace {

using ir::Modifier;
using ir::Type;

Price on(Unit unit, Cost cost, float count = 1) {
  return {count, unit, count * cost.cycles, cost.latency + (count - 1) * cost.cycles};
}

// It can run on either of two units, so that only its issue counts.
Price plain(const Card& card, float count = 1) {
  return {count, kIssue, 0, card.fp32.latency + count - 1};
}

// It branches to a slow path, and ptxas moves nothing past that. But the work before it fills some
// of the gaps that it has when it is measured alone.
Price routine(Cost cost, float share = 1) {
  return {0.85F * share * cost.cycles, kIssue, 0, 0.9F * share * cost.latency, true};
}

Type type_of(const ir::Instruction& instruction) {
  return instruction.types.empty() ? Type::B32 : instruction.types.back();
}

Price special_function(const ir::Instruction& instruction, const Card& card) {
  using enum ir::Opcode;
  const bool rounded = !instruction.has(Modifier::Approx) && !instruction.has(Modifier::Full);
  const bool flushes = instruction.has(Modifier::Ftz);
  if (type_of(instruction) == Type::F64 && !flushes) {
    constexpr float kReciprocal = 0.7F;  // it needs no last step to multiply and to round
    return routine(instruction.is(Div) ? card.divide_fp64 : card.root_fp64,
                   instruction.is(Rcp, Rsqrt) ? kReciprocal : 1);
  }
  if (rounded) return routine(instruction.is(Div) ? card.divide_fp32 : card.root_fp32);
  const bool scaled = !flushes && !instruction.is(Sin, Cos, Tanh);
  Price price = on(kSpecial, scaled ? card.special : card.convert);
  price.issue += (scaled ? 3 : 0) + (instruction.is(Sin, Cos, Div) ? 1 : 0);
  return price;
}

// The reciprocal is taken as a float, in three turns of the special unit.
Price division(const ir::Instruction& instruction, const Card& card) {
  constexpr float kForTheReciprocal = 8;
  return {price_of_dividing_again(instruction, card).issue + kForTheReciprocal, kSpecial,
          3 * card.convert.cycles, card.divide_int32.latency};
}

Price conversion(const ir::Instruction& instruction, const Card& card) {
  const Type to = instruction.types.empty() ? Type::B32 : instruction.types.front();
  const Type from = type_of(instruction);
  if (!ptx::is_float(to) && !ptx::is_float(from)) return {};
  const bool rounds = instruction.has(Modifier::Rni) || instruction.has(Modifier::Rzi) ||
                      instruction.has(Modifier::Rmi) || instruction.has(Modifier::Rpi);
  if (rounds || ptx::bits_of(to) == 64 || ptx::bits_of(from) == 64) {
    return on(kSpecial, card.convert);
  }
  return to == from ? plain(card) : on(kLogic, card.logic);
}

Price arithmetic(const ir::Instruction& instruction, const Card& card) {
  using enum ir::Opcode;
  const Type type = type_of(instruction);
  if (type == Type::F64) return on(kDouble, card.fp64);
  if (ptx::is_float(type)) return {1, kIssue, 0, card.fp32.latency};
  const bool wide = ptx::bits_of(type) == 64;
  if (instruction.is(Add, Addc, Sub, Subc)) return plain(card, wide ? 2 : 1);
  if (instruction.has(Modifier::Hi) || instruction.has(Modifier::Wide)) {
    return on(kMultiply, card.multiply_high, wide ? 5 : 1);
  }
  return on(kMultiply, card.multiply, wide ? 4 : 1);
}

Price matrix_product(const ir::Instruction& instruction, const Card& card) {
  if (!instruction.shape || instruction.types.size() < 2) return plain(card);
  const auto [m, n, k] = *instruction.shape;
  // A wmma of half-precision matrices names only the types of its sums.
  const bool implied = instruction.is(ir::Opcode::Wmma) && instruction.types.size() == 2;
  const unsigned bits = implied ? 16 : ptx::bits_of(instruction.types[1]);
  // A wgmma is shared among four warps.
  const float cycles = instruction.is(ir::Opcode::Wgmma) ? kWgmmaCycles / 4 : card.matrix.cycles;
  const float size = static_cast<float>(m * n * k * bits) / (16 * 16 * 16 * 16);
  return {2, kTensor, cycles * size * (bits == 64 ? 4 : 1), card.matrix.latency};
}

// A function that makes calls of its own keeps about five registers in local memory meanwhile.
Price function_call(const ir::Instruction& call, const Card& card) {
  constexpr float kSaved = 5;
  constexpr Price kThroughAPointer{28, kIssue, 0, 70, true};
  const auto calls = [](const ir::Instruction& each) { return each.is(ir::Opcode::Call); };
  if (std::ranges::count(call.operands, ir::Operand::Kind::Register, &ir::Operand::kind) > 0)
    return kThroughAPointer;
  if (call.callee == nullptr || !call.callee->reaches(calls)) return plain(card, 4);
  return {4 + 2 * kSaved, kL2, kSaved * (4 * card.l2_write_sector + 1), 3 * card.l1_latency, true};
}

Price fence(const ir::Instruction& instruction, const Card& card) {
  const ir::Scope scope = instruction.scope.value_or(ir::Scope::Block);
  const float trips = scope > ir::Scope::Device ? 11 : 3;
  return {1, kIssue, 0,
          scope >= ir::Scope::Device ? trips * card.l2_latency.least : card.shared_latency, true};
}

// An SM filters four texels a cycle, and fetches eight from linear memory.
Price texture_fetch(const ir::Instruction& fetch) {
  return {1, kL1, type_of(fetch) == Type::F32 ? 8.0F : 4.0F};
}

}  // namespace

bool is_swap_loop(const ir::Instruction& instruction) {
  const Type type = type_of(instruction);
  return instruction.is_atomic() && (type == Type::F16 || type == Type::BF16);
}

Price price_of(const ir::Instruction& instruction, const Card& card) {
  using enum ir::Opcode;
  const Type type = type_of(instruction);
  const float words = ptx::bits_of(type) == 64 ? 2 : 1;
  switch (instruction.opcode) {
    case Mov: {
      const bool special = instruction.operands.size() == 2 &&
                           instruction.operands[1].kind == ir::Operand::Kind::Special;
      return special ? Price{1, kIssue, 0, card.shuffle.latency} : Price{};
    }
    case Cvta:
    case Not:
      return {};
    case Abs:
    case Neg:
      return ptx::is_float(type) ? Price{} : plain(card, words);
    case Cvt:
      return conversion(instruction, card);
    case Add:
    case Addc:
    case Sub:
    case Subc:
    case Mul:
    case Mul24:
    case Mad:
    case Mad24:
    case Madc:
    case Fma:
    case Dp2a:
    case Dp4a:
      return arithmetic(instruction, card);
    case Div:
    case Rem:
      if (ptx::is_float(type)) return special_function(instruction, card);
      return words == 2 ? routine(card.divide_int64) : division(instruction, card);
    case Rcp:
    case Sqrt:
    case Rsqrt:
    case Sin:
    case Cos:
    case Ex2:
    case Lg2:
    case Tanh:
      return special_function(instruction, card);
    case Popc:
    case Clz:
    case Bfind:
    case Brev:
      return on(kSpecial, card.convert, words);
    case Min:
    case Max:  // no instruction does it for doubles
      if (type == Type::F64) return {7, kDouble, card.fp64.cycles, 3 * card.fp64.latency};
      return on(kLogic, card.logic, words);
    case Shl:
      return plain(card, words);
    case Shfl:
      return {1, kL1, card.shuffle.cycles / kSchedulers, card.shuffle.latency};
    case Match:
    case Redux:
      return {1, kSpecial, card.convert.cycles, 2 * card.shuffle.latency};
    case Bar:
    case Barrier:
      return instruction.is_block_barrier() ? Price{1, kBarriers, card.barrier} : plain(card);
    case Tex:
    case Tld4:
      return texture_fetch(instruction);
    case Call:
      return function_call(instruction, card);
    case Fence:
    case Membar:
      return fence(instruction, card);
    case Mma:
    case Wgmma:
      return matrix_product(instruction, card);
    case Wmma:
      return instruction.has(Modifier::Mma) ? matrix_product(instruction, card) : plain(card, 4);
    case Ld:
    case Ldu:
    case St:
    case Atom:
    case Red:
    case Ldmatrix:
    case Cp:
    case Bra:
    case Brx:
    case Ret:
    case Exit:
      return plain(card);
    default:
      return type == Type::F64 && !instruction.is(Selp) ? on(kDouble, card.fp64)
                                                        : on(kLogic, card.logic, words);
  }
}

Price price_of_dividing_again(const ir::Instruction& instruction, const Card& card) {
  const float signs = ptx::is_signed(type_of(instruction)) ? 2 * card.logic.cycles : 0;
  return {card.divide_again.cycles + signs, kIssue, 0, card.divide_again.latency};
}

}  // namespace cuemu::timing
