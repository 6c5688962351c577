#include "exec/contraction.h"

#include <algorithm>

#include "exec/operands.h"

namespace cuemu::exec {
namespace {

// ".f32" or ".ftz.f32" for an instruction that is free to be fused; empty for any other.
std::string_view fusable_suffix(const ptx::Instruction& instruction, std::string_view opcode) {
  if (instruction.opcode() != opcode || instruction.operands.size() != 3) return {};
  const std::string_view suffix = instruction.mnemonic.substr(opcode.size());
  const auto type =
      ptx::type_named(suffix.substr(suffix.starts_with(".ftz.") ? 5 : !suffix.empty()));
  return type && ptx::is_float(*type) ? suffix : std::string_view{};
}

bool is_register(const ptx::Operand& operand, uint32_t index) {
  return operand.kind == ptx::Operand::Kind::Register && operand.index == index;
}

struct Span {
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;
};

// The sums that use a product, or none if anything else does or a factor changes on the way.
std::vector<uint32_t> sums_using(const std::vector<ptx::Instruction>& body, uint32_t at,
                                 uint32_t last) {
  const ptx::Instruction& product = body[at];
  const std::string_view suffix = fusable_suffix(product, "mul");
  const uint32_t result = product.operands[0].index;
  const auto is_factor = [&](uint32_t index) {
    return is_register(product.operands[1], index) || is_register(product.operands[2], index);
  };
  std::vector<uint32_t> sums;
  bool factors_changed = is_factor(result);
  for (bool overwritten = false; !overwritten && ++at <= last;) {
    const ptx::Instruction& next = body[at];
    unsigned reads = 0;
    each_register(next, [&](uint32_t index, bool written) {
      reads += index == result && !written;
      overwritten |= index == result && written;
    });
    if (reads > 0) {
      const bool is_sum =
          fusable_suffix(next, "add") == suffix || fusable_suffix(next, "sub") == suffix;
      if (reads > 1 || !is_sum || next.guard || factors_changed) return {};
      sums.push_back(at);
    }
    if (next.operands.empty()) continue;
    each_register(next.operands[0], true, [&](uint32_t index, bool written) {
      factors_changed |= written && is_factor(index);
    });
  }
  return sums;
}

}  // namespace

ContractedBody::ContractedBody(const ptx::Module& module, const ptx::Function& function,
                               const ControlFlow& flow) {
  const std::vector<ptx::Instruction>& body = function.body;
  std::vector<Span> spans(function.registers.size());
  for (uint32_t i = 0; i < body.size(); ++i) {
    instructions_.push_back(&body[i]);
    each_register(body[i], [&](uint32_t index, bool /*written*/) {
      spans[index] = {std::min(spans[index].first, i), i};
    });
  }
  if (module.debug) return;

  for (const ControlFlow::Node& node : flow.nodes) {
    for (uint32_t i = node.begin; i < node.end; ++i) {
      if (body[i].guard || fusable_suffix(body[i], "mul").empty()) continue;
      const ptx::Operand& result = body[i].operands[0];
      if (result.kind != ptx::Operand::Kind::Register) continue;
      const Span span = spans[result.index];
      if (span.first < node.begin || span.last >= node.end) continue;
      for (const uint32_t sum : sums_using(body, i, span.last)) {
        // Of two products, the first operand is the one that is fused.
        if (instructions_[sum] == &body[sum] || is_register(body[sum].operands[1], result.index)) {
          fuse(sum, body[sum], body[i]);
        }
      }
    }
  }
}

void ContractedBody::fuse(size_t sum_index, const ptx::Instruction& sum,
                          const ptx::Instruction& product) {
  const bool product_first = is_register(sum.operands[1], product.operands[0].index);
  std::string& mnemonic = mnemonics_.emplace_back("fma.rn");
  mnemonic += fusable_suffix(product, "mul");
  if (sum.opcode() == "sub") mnemonic += product_first ? ".-addend" : ".-product";
  ptx::Instruction& fused = replacements_.emplace_back(sum);
  fused.mnemonic = mnemonic;
  fused.operands = {sum.operands[0], product.operands[1], product.operands[2],
                    sum.operands[product_first ? 2 : 1]};
  instructions_[sum_index] = &fused;
}

}  // namespace cuemu::exec
