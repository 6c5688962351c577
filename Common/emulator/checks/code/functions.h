// Questions about a kernel's code as a whole.
#pragma once

#include <span>
#include <string_view>

#include "exec/program.h"

namespace cuemu::checks {

using Body = std::span<const ptx::Instruction>;

// The body that holds the instruction. Empty if it was linked in from another module.
Body body_around(const exec::Kernel& kernel, const ptx::Instruction& instruction);

inline bool mentions(const ptx::Instruction& instruction, std::string_view modifier) {
  return instruction.mnemonic.find(modifier) != std::string_view::npos;
}

// Whether the instruction is in a kernel of CUB's or Thrust's, and in none of the learner's code.
bool is_wholly_library(const exec::Kernel& kernel, exec::CodePoint code);

// Whether the kernel has the means to exchange flags with the host while it runs.
bool may_signal_host(const exec::Kernel& kernel);

}  // namespace cuemu::checks
