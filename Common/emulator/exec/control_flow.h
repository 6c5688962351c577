// Orders a function's basic blocks so that diverged lanes meet again.
//
// PTX marks no reconvergence points. A warp always runs the lanes that are furthest behind, and
// that gathers them at the earliest possible place if every block comes before its successors, each
// loop is contiguous, and only a loop's last block jumps back.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ptx/module.h"

namespace cuemu::exec {

struct ControlFlow {
  struct Node {
    uint32_t begin = 0;  // instructions of the body; none, for a node added to close a loop
    uint32_t end = 0;
    std::vector<uint32_t> targets;  // of its last instruction, in the order of the operands
    std::optional<uint32_t> next;   // where the lanes go that do not branch
  };

  explicit ControlFlow(const ptx::Function& function);

  std::vector<Node> nodes;
  std::vector<uint32_t> order;  // the reachable nodes
};

}  // namespace cuemu::exec
