#include "exec/local_objects.h"

#include <algorithm>
#include <set>

#include "exec/addresses.h"

namespace cuemu::exec {

LocalObjects::LocalObjects(const ptx::Function& function, const VariableLayout& variables) {
  std::set<uint32_t> starts;
  for (const ptx::Instruction& instruction : function.body) {
    if (const auto start = object_start(instruction)) starts.insert(*start);
    if (instruction.operands.size() != 2) continue;
    const ptx::Operand& source = instruction.operands[1];
    if (instruction.opcode() == "mov" && source.kind == ptx::Operand::Kind::Variable &&
        function.variables[source.index].name.starts_with("__local_depot")) {
      depot_registers_.push_back(instruction.operands[0].index);
      depot_start_ = variables.offsets[source.index];
      depot_bytes_ = function.variables[source.index].size;
    } else if (instruction.opcode() == "cvta" && holds_depot(source)) {
      depot_registers_.push_back(instruction.operands[0].index);
    }
  }
  starts.insert(depot_start_ + depot_bytes_);
  bounds_.assign(starts.begin(), starts.end());
}

std::optional<ptx::Instruction> LocalObjects::tagged(const ptx::Instruction& instruction) const {
  const std::optional<uint32_t> start = object_start(instruction);
  if (!start) return std::nullopt;
  const int64_t tag = std::ranges::upper_bound(bounds_, *start) - bounds_.begin();
  if (tag > kLastLocalTag) return std::nullopt;
  ptx::Instruction copy = instruction;
  copy.operands[2].value += tag << kLocalTagShift;
  return copy;
}

bool LocalObjects::holds_depot(const ptx::Operand& operand) const {
  return operand.kind == ptx::Operand::Kind::Register &&
         std::ranges::count(depot_registers_, operand.index) != 0;
}

// Arithmetic on a pointer is add.s64.
std::optional<uint32_t> LocalObjects::object_start(const ptx::Instruction& instruction) const {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (instruction.mnemonic != "add.u64" || operands.size() != 3 || !holds_depot(operands[1]) ||
      operands[2].kind != ptx::Operand::Kind::Integer ||
      static_cast<uint64_t>(operands[2].value) >= depot_bytes_) {
    return std::nullopt;
  }
  return depot_start_ + operands[2].value;
}

}  // namespace cuemu::exec
