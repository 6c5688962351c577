// Fuses products into the sums that use them, as the PTX assembler does where neither instruction
// names a rounding mode. Without this, a * b - c would differ from a GPU's in its last bit.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "exec/control_flow.h"
#include "ptx/module.h"

namespace cuemu::exec {

// A function's body, in which some additions have been replaced by an fma. The signs of a
// subtraction become the modifiers "-product" and "-addend", which no PTX text can spell.
class ContractedBody {
 public:
  ContractedBody(const ptx::Module& module, const ptx::Function& function, const ControlFlow& flow);

  const ptx::Instruction& operator[](size_t index) const { return *instructions_[index]; }

 private:
  void fuse(size_t sum_index, const ptx::Instruction& sum, const ptx::Instruction& product);

  std::vector<const ptx::Instruction*> instructions_;
  std::deque<ptx::Instruction> replacements_;
  std::deque<std::string> mnemonics_;
};

}  // namespace cuemu::exec
