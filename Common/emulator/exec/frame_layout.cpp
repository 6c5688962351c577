#include "exec/frame_layout.h"

#include <algorithm>
#include <map>
#include <utility>

#include "exec/addresses.h"
#include "exec/operands.h"
#include "exec/registers.h"

namespace cuemu::exec {
namespace {

constexpr size_t kAllocaBytes = 8192;

struct Lifetime {
  const ControlFlow::Node* node = nullptr;
  uint32_t last_use = 0;
  bool temporary = false;  // written before it is read, and used in one basic block only
};

std::vector<Lifetime> lifetimes_in(const ptx::Function& function, const ContractedBody& body,
                                   const ControlFlow& flow) {
  std::vector<Lifetime> lifetimes(function.registers.size());
  for (const ControlFlow::Node& node : flow.nodes) {
    for (uint32_t i = node.begin; i < node.end; ++i) {
      each_register(body[i], [&](uint32_t index, bool written) {
        Lifetime& lifetime = lifetimes[index];
        if (lifetime.node != &node) lifetime.temporary = lifetime.node == nullptr && written;
        lifetime.node = &node;
        lifetime.last_use = i;
      });
    }
  }
  for (const ptx::Variable& variable : function.variables) {
    if (variable.in_register) lifetimes[*variable.in_register].temporary = false;
  }
  return lifetimes;
}

}  // namespace

unsigned lane_width(ptx::Type type) {
  return type == ptx::Type::Pred ? Slot::kPredicate : std::max(ptx::bytes_of(type), 4U);
}

// PTX names a new register for nearly every result. Temporaries share their places, which keeps a
// warp's registers in the CPU's cache.
RegisterLayout::RegisterLayout(const ptx::Function& function, const ContractedBody& body,
                               const ControlFlow& flow)
    : offsets(function.registers.size()) {
  const auto width_of = [&](size_t index) { return lane_width(function.registers[index]); };
  const auto new_place = [&](unsigned width) {
    const unsigned size = width == Slot::kPredicate ? sizeof(Mask) : width * kWarpSize;
    bytes = round_up(bytes, std::min<size_t>(size, sizeof(CacheLine)));
    return std::exchange(bytes, bytes + size);
  };

  std::vector<Lifetime> lifetimes = lifetimes_in(function, body, flow);
  for (size_t index = 0; index < offsets.size(); ++index) {
    if (!lifetimes[index].temporary) offsets[index] = new_place(width_of(index));
  }
  std::map<unsigned, std::vector<uint32_t>> vacant;
  for (uint32_t i = 0; i < function.body.size(); ++i) {
    each_register(body[i], [&](uint32_t index, bool /*written*/) {
      if (offsets[index] != 0) return;
      std::vector<uint32_t>& places = vacant[width_of(index)];
      if (places.empty()) places.push_back(new_place(width_of(index)));
      offsets[index] = places.back();
      places.pop_back();
    });
    each_register(body[i], [&](uint32_t index, bool /*written*/) {
      Lifetime& lifetime = lifetimes[index];
      if (lifetime.last_use == i && std::exchange(lifetime.temporary, false)) {
        vacant[width_of(index)].push_back(offsets[index]);
      }
    });
  }
  bytes = round_up(bytes, sizeof(CacheLine));
}

VariableLayout::VariableLayout(const ptx::Function& function) : offsets(function.variables.size()) {
  for (size_t i = 0; i < offsets.size(); ++i) {
    const ptx::Variable& variable = function.variables[i];
    if (variable.space != ptx::Space::Local && variable.space != ptx::Space::Param) continue;
    const bool of_kernel = function.is_kernel && i < function.parameter_count;
    size_t& bytes = of_kernel                             ? kernel_parameter_bytes
                    : variable.space == ptx::Space::Local ? local_bytes
                                                          : parameter_bytes;
    offsets[i] = round_up(bytes, variable.alignment);
    bytes = offsets[i] + variable.size;
  }
  stack_start = round_up(local_bytes, 16);
  if (std::ranges::count(function.body, "alloca", &ptx::Instruction::opcode) > 0) {
    local_bytes = stack_start + kAllocaBytes;
  }
}

}  // namespace cuemu::exec
