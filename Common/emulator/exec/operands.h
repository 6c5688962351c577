// Which registers an instruction reads and writes, judged by its shape alone.
#pragma once

#include "ptx/module.h"

namespace cuemu::exec {

template <class Visit>
void each_register(const ptx::Operand& operand, bool written, const Visit& visit) {
  if (operand.kind == ptx::Operand::Kind::Register) visit(operand.index, written);
  const bool parts_written = written && operand.kind != ptx::Operand::Kind::Address;
  for (const ptx::Operand& part : operand.parts) each_register(part, parts_written, visit);
}

// Calls visit(index, written) for the sources, then the destination. A guarded instruction may
// leave its destination as it was, which counts as reading it.
template <class Visit>
void each_register(const ptx::Instruction& instruction, const Visit& visit) {
  if (instruction.guard) each_register(*instruction.guard, false, visit);
  for (size_t i = instruction.operands.size(); i-- > 0;) {
    each_register(instruction.operands[i], i == 0 && !instruction.guard, visit);
  }
}

}  // namespace cuemu::exec
