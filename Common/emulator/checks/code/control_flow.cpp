#include "checks/code/control_flow.h"

#include <algorithm>
#include <vector>

namespace cuemu::checks {
namespace {

using Edges = std::vector<std::vector<size_t>>;  // for each instruction

bool ends_thread(const ptx::Instruction& instruction) {
  return instruction.opcode() == "ret" || instruction.opcode() == "exit";
}

void add_labels(const ptx::Operand& operand, std::vector<size_t>& targets) {
  if (operand.kind == ptx::Operand::Kind::Label) targets.push_back(operand.index);
  for (const ptx::Operand& part : operand.parts) add_labels(part, targets);
}

// Every way out leads to the last instruction, which is a ret.
Edges successors_in(Body body) {
  Edges successors(body.size());
  for (size_t i = 0; i + 1 < body.size(); ++i) {
    for (const ptx::Operand& operand : body[i].operands) add_labels(operand, successors[i]);
    if (ends_thread(body[i])) successors[i].push_back(body.size() - 1);
    if (successors[i].empty() || body[i].guard) successors[i].push_back(i + 1);
  }
  return successors;
}

Edges reversed(const Edges& edges) {
  Edges reverse(edges.size());
  for (size_t from = 0; from < edges.size(); ++from) {
    for (const size_t to : edges[from]) reverse[to].push_back(from);
  }
  return reverse;
}

std::vector<bool> reachable(const Edges& edges, std::vector<size_t> frontier) {
  std::vector<bool> reached(edges.size());
  while (!frontier.empty()) {
    const size_t next = frontier.back();
    frontier.pop_back();
    if (reached[next]) continue;
    reached[next] = true;
    frontier.insert(frontier.end(), edges[next].begin(), edges[next].end());
  }
  return reached;
}

bool has_way_out_before(Body body, size_t target) {
  const Edges successors = successors_in(body);
  const Edges predecessors = reversed(successors);
  const std::vector<bool> follows = reachable(successors, {target});
  std::vector<size_t> work_that_follows;
  for (size_t i = 0; i < body.size(); ++i) {
    const bool idle = ends_thread(body[i]) || (body[i].opcode() == "bra" && !body[i].guard);
    if (follows[i] && !idle) work_that_follows.push_back(i);
  }
  const std::vector<bool> rejoins = reachable(predecessors, work_that_follows);
  const std::vector<bool> leads_to_target = reachable(predecessors, predecessors[target]);
  for (size_t i = 0; i < body.size(); ++i) {
    const auto leaves = [&](size_t next) { return !rejoins[next]; };
    if (leads_to_target[i] && std::ranges::any_of(successors[i], leaves)) return true;
  }
  return false;
}

}  // namespace

bool can_return_before(const exec::Kernel& kernel, exec::CodePoint code) {
  for (const exec::CodePoint* frame = &code; frame != nullptr; frame = frame->caller) {
    if (frame->instruction == nullptr) continue;
    const Body body = body_around(kernel, *frame->instruction);
    if (body.empty() || frame->instruction->guard ||
        has_way_out_before(body, frame->instruction - body.data())) {
      return true;
    }
  }
  return false;
}

}  // namespace cuemu::checks
