// Each kind of node: adding one, reading it, and changing it in a graph or an executable graph.
#include "api/copies.h"
#include "api/entry.h"
#include "device/allocation.h"
#include "device/graph.h"
#include "device/launch.h"
#include "device/process.h"
#include "device/transfer.h"

namespace cuemu::api {
namespace {

// Where a new node goes.
struct Slot {
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* after;
  size_t count;
};

void add(const Slot& slot, Command command) {
  required(slot.node);
  put_handle(slot.node,
             lookup<Graph>(slot.graph).add(std::move(command), list_of(slot.after, slot.count)));
}

void change(cudaGraphNode_t node, Command command) {
  lookup<Node>(node).replace(std::move(command));
}

void change(cudaGraphExec_t executable, cudaGraphNode_t node, Command command) {
  lookup<Executable>(executable).replace(lookup<Node>(node), std::move(command));
}

// These four take the older structures and those of cudaGraphNodeParams, whose fields are alike.
template <class Parameters>
KernelCall kernel_call_of(const Parameters* parameters) {
  const Parameters& p = required(parameters);
  const exec::Dim3 grid = {p.gridDim.x, p.gridDim.y, p.gridDim.z};
  const exec::Dim3 block = {p.blockDim.x, p.blockDim.y, p.blockDim.z};
  return prepare_launch({p.func, grid, block, p.sharedMemBytes, p.kernelParams, p.extra});
}

template <class Parameters>
Fill fill_of(const Parameters* parameters) {
  const Parameters& p = required(parameters);
  require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
  return checked(Fill{{address_of(reinterpret_cast<void*>(p.dst)), p.pitch, 0, nullptr},
                      {p.width * p.elementSize, p.height},
                      p.value,
                      p.elementSize});
}

template <class Parameters>
HostCall host_call_of(const Parameters* parameters) {
  require(required(parameters).fn != nullptr);
  return {parameters->fn, parameters->userData};
}

template <class Parameters>
GraphAllocation allocation_of(Parameters* parameters) {
  Parameters& p = required(parameters);
  GraphAllocation node = allocate_for_graph(p.poolProps.location.id, p.bytesize);
  p.dptr = pointer_to((*node.allocation)->address);
  return node;
}

ChildGraph child_of(cudaGraph_t graph) { return embed(lookup<Graph>(graph)); }
EventRecord record_of(cudaEvent_t event) { return {share(lookup<Event>(event))}; }
EventWait wait_for(cudaEvent_t event) { return {share(lookup<Event>(event))}; }

cudaKernelNodeParams parameters_of_kernel(Node& node) {
  auto& [function, launch, cooperative] = node.as<KernelCall>();
  node.arguments.clear();
  for (const auto& parameter : launch.kernel->parameters) {
    node.arguments.push_back(launch.parameters.data() + parameter.offset);
  }
  return {const_cast<void*>(function),
          {launch.grid.x, launch.grid.y, launch.grid.z},
          {launch.block.x, launch.block.y, launch.block.z},
          static_cast<unsigned>(launch.dynamic_shared_bytes),
          node.arguments.data(),
          nullptr};
}

cudaMemcpy3DParms parameters_of(const Copy& copy) {
  const auto volume = [&](const Region& region) -> cudaPitchedPtr {
    const size_t rows = region.pitch == 0 ? 0 : region.slice_pitch / region.pitch;
    return {pointer_to(region.address), region.pitch, copy.extent.width, rows};
  };
  cudaMemcpy3DParms parameters = {};
  parameters.srcPtr = volume(copy.from);
  parameters.dstPtr = volume(copy.to);
  parameters.extent = {copy.extent.width, copy.extent.height, copy.extent.depth};
  parameters.kind = cudaMemcpyDefault;
  return parameters;
}

cudaMemsetParams parameters_of(const Fill& fill) {
  return {pointer_to(fill.to.address),          fill.to.pitch,     fill.value, fill.value_bytes,
          fill.extent.width / fill.value_bytes, fill.extent.height};
}

#if CUDART_VERSION >= 12020
Command command_of(cudaGraphNodeParams* parameters) {
  cudaGraphNodeParams& p = required(parameters);
  switch (p.type) {
    case cudaGraphNodeTypeKernel:
      return kernel_call_of(&p.kernel);
    case cudaGraphNodeTypeMemcpy:
      return copy_of(&p.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return fill_of(&p.memset);
    case cudaGraphNodeTypeHost:
      return host_call_of(&p.host);
    case cudaGraphNodeTypeGraph:
      return child_of(p.graph.graph);
    case cudaGraphNodeTypeEmpty:
      return Marker{};
    case cudaGraphNodeTypeWaitEvent:
      return wait_for(p.eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return record_of(p.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
      return allocation_of(&p.alloc);
    case cudaGraphNodeTypeMemFree:
      return free_for_graph(address_of(p.free.dptr));
    default:
      refuse("graph nodes of type " + std::to_string(p.type) +
             " are not supported by the emulator");
  }
}
#endif

}  // namespace

extern "C" {

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return runtime([&] { add({node, graph, after, count}, Marker{}); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return runtime([&] { add({node, graph, after, count}, kernel_call_of(parameters)); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
  return runtime([&] { change(node, kernel_call_of(parameters)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return runtime([&] { change(executable, node, kernel_call_of(parameters)); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return runtime([&] { put(parameters, parameters_of_kernel(lookup<Node>(node))); });
}

// The other attributes are hints.
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return runtime([&] {
    auto& kernel = lookup<Node>(node).as<KernelCall>();
    if (attribute == cudaLaunchAttributeCooperative)
      kernel.cooperative = required(value).cooperative != 0;
  });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return runtime([&] { add({node, graph, after, count}, copy_of(parameters)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const cudaMemcpy3DParms* parameters) {
  return runtime([&] { change(node, copy_of(parameters)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return runtime([&] { change(executable, node, copy_of(parameters)); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return runtime([&] { put(parameters, parameters_of(lookup<Node>(node).as<Copy>())); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return runtime([&] { add({node, graph, after, count}, copy_of(to, from, bytes, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return runtime([&] { change(node, copy_of(to, from, bytes, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return runtime([&] { change(executable, node, copy_of(to, from, bytes, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return runtime(
      [&] { add({node, graph, after, count}, copy_to_symbol(symbol, from, bytes, offset, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return runtime(
      [&] { add({node, graph, after, count}, copy_from_symbol(to, symbol, bytes, offset, kind)); });
}

CUresult cuGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                              const cudaGraphNode_t* after, size_t count,
                              const CUDA_MEMCPY3D* parameters, CUcontext /*context*/) {
  return driver([&] { add({node, graph, after, count}, copy_of(parameters)); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return runtime([&] { add({node, graph, after, count}, fill_of(parameters)); });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return runtime([&] { change(node, fill_of(parameters)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return runtime([&] { change(executable, node, fill_of(parameters)); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return runtime([&] { put(parameters, parameters_of(lookup<Node>(node).as<Fill>())); });
}

CUresult cuGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                              const cudaGraphNode_t* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* parameters, CUcontext /*context*/) {
  return driver([&] { add({node, graph, after, count}, fill_of(parameters)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return runtime([&] { add({node, graph, after, count}, host_call_of(parameters)); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return runtime([&] { change(node, host_call_of(parameters)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return runtime([&] { change(executable, node, host_call_of(parameters)); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return runtime([&] {
    const auto& call = lookup<Node>(node).as<HostCall>();
    required(parameters) = {call.function, call.argument};
  });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return runtime([&] { add({node, graph, after, count}, child_of(child)); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return runtime([&] { change(executable, node, child_of(child)); });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return runtime([&] { put_handle(child, *lookup<Node>(node).as<ChildGraph>().graph); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return runtime([&] { add({node, graph, after, count}, record_of(event)); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return runtime([&] { change(node, record_of(event)); });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return runtime([&] { change(executable, node, record_of(event)); });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return runtime([&] { put_handle(event, *lookup<Node>(node).as<EventRecord>().event); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return runtime([&] { add({node, graph, after, count}, wait_for(event)); });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return runtime([&] { change(node, wait_for(event)); });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return runtime([&] { change(executable, node, wait_for(event)); });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return runtime([&] { put_handle(event, *lookup<Node>(node).as<EventWait>().event); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return runtime([&] { add({node, graph, after, count}, allocation_of(parameters)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return runtime([&] { add({node, graph, after, count}, free_for_graph(address_of(pointer))); });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return runtime(
      [&] { put(static_cast<uint64_t*>(pointer), lookup<Node>(node).as<GraphFree>().address); });
}

#if CUDART_VERSION >= 12020
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             SINCE_CUDA_13(const cudaGraphEdgeData* /*edges*/) size_t count,
                             cudaGraphNodeParams* parameters) {
  return runtime([&] { add({node, graph, after, count}, command_of(parameters)); });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return runtime([&] { change(node, command_of(parameters)); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return runtime([&] { change(executable, node, command_of(parameters)); });
}
#endif

}  // extern "C"
}  // namespace cuemu::api
