// nvcc puts a function's local arrays, and the variables whose addresses are taken, in one "depot".
// It makes a pointer to each by adding a constant to the depot's address, which shows where each
// starts. Such a pointer is tagged with its object's number, so an overrun into the next is a
// fault.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "exec/frame_layout.h"
#include "ptx/module.h"

namespace cuemu::exec {

class LocalObjects {
 public:
  LocalObjects(const ptx::Function& function, const VariableLayout& variables);

  // Among the frame's variables. The object with tag n lies between bounds n - 1 and n.
  const std::vector<uint32_t>& bounds() const { return bounds_; }
  // The same instruction with the tag added, if it makes a pointer to one of the objects.
  std::optional<ptx::Instruction> tagged(const ptx::Instruction& instruction) const;

 private:
  bool holds_depot(const ptx::Operand& operand) const;
  std::optional<uint32_t> object_start(const ptx::Instruction& instruction) const;

  std::vector<uint32_t> depot_registers_;
  uint32_t depot_start_ = 0;
  uint32_t depot_bytes_ = 0;
  std::vector<uint32_t> bounds_;
};

}  // namespace cuemu::exec
