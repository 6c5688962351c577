// Graphs built node by node: every kind of node, queries, clones and updates.
#include "show.h"

// CUDA 13 added an argument for data on the edges.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

int* device;
int result;

struct Append {
  explicit Append(int value) : digit(value) {}
  int digit;
  void* arguments[2] = {&device, &digit};
  cudaKernelNodeParams node = {reinterpret_cast<void*>(append), 1, 1, 0, arguments, nullptr};
};

int run(cudaGraphExec_t executable) {
  cudaGraphLaunch(executable, nullptr);
  return cudaDeviceSynchronize() == cudaSuccess ? result : -1;
}

int type_of(cudaGraphNode_t node) {
  cudaGraphNodeType type;
  return cudaGraphNodeGetType(node, &type) == cudaSuccess ? type : -1;
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&device, sizeof(int));
  cudaGraph_t graph, inner, clone;
  cudaGraphNode_t clear, first, child, empty, record, copy, host, node;
  cudaEvent_t event;
  cudaEventCreate(&event);
  Append one(1), two(2), seven(7);
  SHOW(cudaGraphCreate(&graph, 1));
  SHOW(cudaGraphCreate(&graph, 0));
  cudaGraphCreate(&inner, 0);
  cudaGraphAddKernelNode(&node, inner, nullptr, 0, &two.node);

  cudaMemsetParams fill = {device, 0, 3, 3, 1, 1};
  SHOW(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &fill));
  fill.elementSize = 4;
  SHOW(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &fill));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, &node, 1));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, nullptr, 1));
  // The copy comes before what it will depend on.
  SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, &result, device, 4, cudaMemcpyDefault));
  SHOW(cudaGraphAddKernelNode(&first, graph, &clear, 1, &one.node));
  SHOW(cudaGraphAddChildGraphNode(&child, graph, &first, 1, inner));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, &child, 1));
  SHOW(cudaGraphAddEventRecordNode(&record, graph, &empty, 1, event));
  SHOW(cudaGraphAddDependencies(graph, &empty, &copy, NO_EDGE_DATA 1));
  SHOW(cudaGraphAddDependencies(graph, &empty, &copy, NO_EDGE_DATA 1));
  SHOW(cudaGraphAddDependencies(graph, &copy, &copy, NO_EDGE_DATA 1));
  SHOW(cudaGraphRemoveDependencies(graph, &clear, &copy, NO_EDGE_DATA 1));
  const cudaHostNodeParams negate = {[](void* p) { *static_cast<int*>(p) *= -1; }, &result};
  SHOW(cudaGraphAddHostNode(&host, graph, &copy, 1, &negate));
  one.node.blockDim = 2000;
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &one.node));

  cudaGraphNode_t nodes[10];
  size_t count = 10;
  SHOW(cudaGraphGetNodes(graph, nodes, &count));
  VALUE(count);
  VALUE(nodes[9] == nullptr);
  for (size_t i = 0; i < count; ++i) VALUE(type_of(nodes[i]));
  cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA & count);
  VALUE(count);
  cudaGraphNodeGetDependentNodes(empty, nullptr, NO_EDGE_DATA & count);
  VALUE(count);
  cudaKernelNodeParams kernel;
  SHOW(cudaGraphKernelNodeGetParams(first, &kernel));
  VALUE(kernel.func == one.node.func);
  VALUE(*static_cast<int*>(kernel.kernelParams[1]));
  SHOW(cudaGraphKernelNodeGetParams(copy, &kernel));
  SHOW(cudaGraphMemsetNodeGetParams(clear, &fill));
  VALUE(fill.value);

  cudaGraphExec_t executable, other;
  SHOW(cudaGraphInstantiate(&executable, graph, 0));
  VALUE(run(executable));
  SHOW(cudaEventQuery(event));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, first, &seven.node));
  VALUE(run(executable));
  SHOW(cudaGraphExecKernelNodeSetParams(executable, copy, &seven.node));
  SHOW(cudaGraphNodeSetEnabled(executable, first, 0));
  VALUE(run(executable));
  SHOW(cudaGraphNodeSetEnabled(executable, first, 1));
  SHOW(cudaGraphNodeSetEnabled(executable, host, 0));

  cudaGraphExecUpdateResultInfo update;
  SHOW(cudaGraphClone(&clone, graph));
  SHOW(cudaGraphNodeFindInClone(&node, first, clone));
  SHOW(cudaGraphKernelNodeSetParams(node, &two.node));
  VALUE(run(executable));
  SHOW(cudaGraphExecUpdate(executable, clone, &update));
  VALUE(run(executable));
  SHOW(cudaGraphDestroyNode(node));
  SHOW(cudaGraphExecUpdate(executable, clone, &update));
  VALUE(update.result);

  SHOW(cudaGraphAddDependencies(graph, &host, &clear, NO_EDGE_DATA 1));
  SHOW(cudaGraphInstantiate(&other, graph, 0));
  SHOW(cudaGraphUpload(executable, nullptr));
  SHOW(cudaGraphLaunch(nullptr, nullptr));
  SHOW(cudaGraphExecDestroy(executable));
  SHOW(cudaGraphDestroy(graph));
  SHOW(cudaGraphDestroy(nullptr));
}
