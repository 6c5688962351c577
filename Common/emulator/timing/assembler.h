// Asks ptxas what a kernel needs, which its PTX does not say.
#pragma once

#include <string>

#include "exec/program.h"

namespace cuemu::timing {

// Of each thread.
struct Resources {
  unsigned registers = 0;  // 0 if ptxas is missing, or refuses the kernel
  unsigned spill_bytes = 0;
  bool has_frame = true;  // if not, its local arrays are in registers
};

Resources assemble(const exec::Kernel& kernel, const std::string& ptxas, int architecture);

}  // namespace cuemu::timing
