#include "exec/control_flow.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cuemu::exec {
namespace {

using Node = ControlFlow::Node;
using NodeList = std::vector<uint32_t>;

NodeList labels_in(const ptx::Instruction& instruction) {
  NodeList labels;
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == ptx::Operand::Kind::Label) labels.push_back(operand.index);
    for (const ptx::Operand& part : operand.parts) {
      if (part.kind == ptx::Operand::Kind::Label) labels.push_back(part.index);
    }
  }
  return labels;
}

bool leaves_block(const ptx::Instruction& instruction) {
  const std::string_view opcode = instruction.opcode();
  return opcode == "bra" || opcode == "brx" || opcode == "ret" || opcode == "exit" ||
         opcode == "trap";
}

std::vector<Node> split_into_blocks(const std::vector<ptx::Instruction>& body) {
  std::vector<bool> starts(body.size() + 1);
  starts[0] = true;
  for (size_t i = 0; i < body.size(); ++i) {
    if (!leaves_block(body[i])) continue;
    starts[i + 1] = true;
    for (const uint32_t label : labels_in(body[i])) starts[label] = true;
  }
  std::vector<Node> nodes;
  NodeList node_of(body.size());
  for (uint32_t i = 0; i < body.size(); ++i) {
    if (starts[i]) nodes.emplace_back().begin = i;
    nodes.back().end = i + 1;
    node_of[i] = nodes.size() - 1;
  }
  for (Node& node : nodes) {
    const ptx::Instruction& last = body[node.end - 1];
    if (last.guard || !leaves_block(last)) node.next = node_of[node.end];
    if (!leaves_block(last)) continue;
    for (const uint32_t label : labels_in(last)) node.targets.push_back(node_of[label]);
  }
  return nodes;
}

// Lists the strongly connected components in topological order, and within each, with the edges
// back to its first node left out, does the same again.
class Sorter {
 public:
  Sorter(std::vector<Node>& nodes, NodeList& order) : nodes_(nodes), order_(order) {}

  void sort(const NodeList& members, uint32_t entry) {
    marks_.resize(nodes_.size());
    predecessors_.resize(nodes_.size());
    const NodeList visited = reverse_postorder(members, entry);
    std::vector<NodeList> components;
    for (const uint32_t first : visited) {
      if (marks_[first] == Mark::Visited) components.push_back(gather_component(first));
    }
    for (const uint32_t member : members) marks_[member] = Mark::Outside;
    for (const NodeList& component : components) {
      const uint32_t first = component.front();
      if (component.size() == 1) {
        order_.push_back(first);
      } else {
        sort(component, first);
        close_loop(component);
      }
    }
  }

 private:
  enum class Mark : uint8_t { Outside, Unvisited, Visited };

  NodeList successors(uint32_t node) const {
    NodeList all = nodes_[node].targets;
    if (const auto next = nodes_[node].next) all.push_back(*next);
    return all;
  }

  // The fall-through successor is visited last, which keeps it next to its predecessor.
  NodeList reverse_postorder(const NodeList& members, uint32_t entry) {
    for (const uint32_t member : members) {
      marks_[member] = Mark::Unvisited;
      predecessors_[member].clear();
    }
    NodeList finished;
    std::vector<std::pair<uint32_t, size_t>> path{{entry, 0}};
    marks_[entry] = Mark::Visited;
    while (!path.empty()) {
      const auto [node, edge] = path.back();
      const NodeList next = successors(node);
      if (edge == next.size()) {
        finished.push_back(node);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const uint32_t successor = next[edge];
      if (marks_[successor] == Mark::Outside || successor == entry) continue;
      predecessors_[successor].push_back(node);
      if (std::exchange(marks_[successor], Mark::Visited) == Mark::Unvisited) {
        path.emplace_back(successor, 0);
      }
    }
    std::ranges::reverse(finished);
    return finished;
  }

  NodeList gather_component(uint32_t first) {
    NodeList component{first};
    marks_[first] = Mark::Outside;
    for (size_t i = 0; i < component.size(); ++i) {
      for (const uint32_t predecessor : predecessors_[component[i]]) {
        if (std::exchange(marks_[predecessor], Mark::Outside) == Mark::Visited) {
          component.push_back(predecessor);
        }
      }
    }
    return component;
  }

  // Lanes that jumped back from the middle of a loop would start the next pass without the rest.
  // They go to a new last node instead.
  void close_loop(const NodeList& loop) {
    const uint32_t header = loop.front();
    const auto jumps_back_early = [&](uint32_t node) {
      return node != order_.back() && std::ranges::count(successors(node), header) > 0;
    };
    if (std::ranges::none_of(loop, jumps_back_early)) return;
    const auto latch = static_cast<uint32_t>(nodes_.size());
    for (const uint32_t node : loop) {
      std::ranges::replace(nodes_[node].targets, header, latch);
      if (nodes_[node].next == header) nodes_[node].next = latch;
    }
    nodes_.emplace_back().next = header;
    order_.push_back(latch);
  }

  std::vector<Node>& nodes_;
  NodeList& order_;
  std::vector<Mark> marks_;
  std::vector<NodeList> predecessors_;
};

}  // namespace

ControlFlow::ControlFlow(const ptx::Function& function) : nodes(split_into_blocks(function.body)) {
  // An empty first node, to which nothing jumps, lets the body's first block head a loop.
  const auto entry = static_cast<uint32_t>(nodes.size());
  nodes.emplace_back().next = 0;
  NodeList all(nodes.size());
  std::iota(all.begin(), all.end(), 0);
  Sorter(nodes, order).sort(all, entry);
}

}  // namespace cuemu::exec
