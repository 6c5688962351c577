// What a program can put in a stream, or in a node of a graph.
#pragma once

#include <driver_types.h>

#include <memory>
#include <variant>

#include "device/observer.h"

namespace cuemu::device {

class Event;
class Graph;

struct KernelCall {
  const void* function = nullptr;  // as the program named it
  exec::Launch launch;
  bool cooperative = false;
};

struct HostCall {
  cudaHostFn_t function = nullptr;
  void* argument = nullptr;
};

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};

struct EventWait {
  std::shared_ptr<Event> event;
};

struct EventRecord {
  std::shared_ptr<Event> event;
};

// A graph's memory has one address for all launches, so it is held while any copy of this lives.
struct GraphAllocation {
  std::shared_ptr<const memory::AllocationRef> allocation;
};

struct GraphFree {
  uint64_t address = 0;
};

using Command = std::variant<KernelCall, Copy, Fill, HostCall, ChildGraph, Marker, EventWait,
                             EventRecord, GraphAllocation, GraphFree>;

}  // namespace cuemu::device
