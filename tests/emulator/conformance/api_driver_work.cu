// The Driver API's streams, events, pools and graphs, and memory that a graph allocates.
#include <cstdint>

#include "show.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

CUcontext context;
CUfunction function;
CUstream stream;
int* host;

void streams() {
  CUevent start, stop;
  CUmemoryPool pool;
  CUdeviceptr p;
  CUcontext owner;
  float ms = -1;
  uint64_t used = 0;
  int digit = 4;
  SHOW(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -1));
  SHOW(cuStreamGetCtx(stream, &owner));
  VALUE(owner == context);
  SHOW(cuEventCreate(&start, CU_EVENT_DEFAULT));
  SHOW(cuEventCreate(&stop, CU_EVENT_BLOCKING_SYNC));
  SHOW(cuEventRecord(start, stream));
  SHOW(cuMemAllocAsync(&p, 512, stream));
  SHOW(cuDeviceGetMemPool(&pool, 0));
  SHOW(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  VALUE(used);
  SHOW(cuMemsetD32Async(p, 3, 1, stream));
  void* arguments[] = {&p, &digit};
  const CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, stream, nullptr, 0};
  SHOW(cuLaunchKernelEx(&config, function, arguments, nullptr));
  SHOW(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments));
  SHOW(cuMemcpyDtoHAsync(host, p, sizeof(int), stream));
  SHOW(cuMemFreeAsync(p, stream));
  SHOW(cuLaunchHostFunc(stream, [](void*) { *host += 1000; }, nullptr));
  SHOW(cuEventRecord(stop, stream));
  SHOW(cuEventSynchronize(stop));
  SHOW(cuEventElapsedTime(&ms, start, stop));
  VALUE(ms > 0);
  VALUE(*host);
  SHOW(cuEventDestroy(nullptr));
  // The Driver API's errors are not the runtime's to remember.
  SHOW(cudaGetLastError());
}

void graphs() {
  CUgraph graph;
  CUgraphExec executable;
  CUgraphNode allocate, fill, kernel, copy, release;
  int digit = 6;
  SHOW(cuGraphCreate(&graph, 0));
  CUDA_MEM_ALLOC_NODE_PARAMS memory = {};
  memory.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  memory.poolProps.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  memory.bytesize = 64;
  SHOW(cuGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &memory));
  const CUDA_MEMSET_NODE_PARAMS five = {memory.dptr, 0, 5, 4, 1, 1};
  SHOW(cuGraphAddMemsetNode(&fill, graph, &allocate, 1, &five, context));
  void* arguments[] = {&memory.dptr, &digit};
  const CUDA_KERNEL_NODE_PARAMS call = {function, 1, 1,         1,       1,       1,
                                        1,        0, arguments, nullptr, nullptr, nullptr};
  SHOW(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &call));
  CUDA_MEMCPY3D down = {};
  down.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  down.srcDevice = memory.dptr;
  down.dstMemoryType = CU_MEMORYTYPE_HOST;
  down.dstHost = host;
  down.WidthInBytes = sizeof(int);
  down.Height = down.Depth = 1;
  SHOW(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &down, context));
  SHOW(cuGraphAddMemFreeNode(&release, graph, &copy, 1, memory.dptr));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  for (; digit < 8; ++digit) {
    SHOW(cuGraphExecKernelNodeSetParams(executable, kernel, &call));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuStreamSynchronize(stream));
    VALUE(*host);
  }
  SHOW(cuGraphExecDestroy(executable));
  SHOW(cuGraphDestroy(graph));
}

void memory_that_outlives_its_graph() {
  CUgraph graph;
  CUgraphExec executable;
  CUdeviceptr p;
  SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuMemAllocAsync(&p, 64, stream));
  SHOW(cuMemsetD32Async(p, 9, 1, stream));
  SHOW(cuStreamEndCapture(stream, &graph));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuMemFreeAsync(p, stream));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuGraphExecDestroy(executable));
  SHOW(cuGraphDestroy(graph));
  SHOW(cuMemcpyDtoH(host, p, sizeof(int)));
  VALUE(*host);
  SHOW(cuMemFree(p));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaSetDevice(0);
  cuCtxGetCurrent(&context);
  cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(append));
  cuMemHostAlloc(reinterpret_cast<void**>(&host), sizeof(int), 0);
  streams();
  graphs();
  memory_that_outlives_its_graph();
}
