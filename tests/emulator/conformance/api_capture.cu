// Capturing streams into graphs, and each way that a capture goes wrong.
#include <thread>

#include "show.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

cudaStream_t origin, branch;
cudaEvent_t forked, joined;
cudaGraph_t graph;
int *device, *host;

int status_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status;
  return cudaStreamIsCapturing(stream, &status) == cudaSuccess ? status : -1;
}

void fork_and_join() {
  SHOW(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  cudaMemsetAsync(device, 0, 2 * sizeof(int), origin);
  cudaEventRecord(forked, origin);
  cudaStreamWaitEvent(branch, forked);
  VALUE(status_of(branch));
  append<<<1, 1, 0, origin>>>(device, 1);
  append<<<1, 1, 0, branch>>>(device + 1, 2);
  append<<<1, 1, 0, branch>>>(device + 1, 3);
  cudaEventRecord(joined, branch);
  cudaStreamWaitEvent(origin, joined);
  cudaMemcpyAsync(host, device, 2 * sizeof(int), cudaMemcpyDeviceToHost, origin);
  cudaLaunchHostFunc(origin, [](void*) { host[2] += host[0] + host[1]; }, nullptr);
  SHOW(cudaStreamEndCapture(origin, &graph));
  VALUE(status_of(branch));
  size_t count = 0;
  cudaGraphGetNodes(graph, nullptr, &count);
  VALUE(count);
  cudaGraphGetRootNodes(graph, nullptr, &count);
  VALUE(count);
  cudaGraphExec_t executable;
  SHOW(cudaGraphInstantiate(&executable, graph, 0));
  SHOW(cudaGraphDestroy(graph));
  host[2] = 0;
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, i == 1 ? branch : origin);
  SHOW(cudaStreamSynchronize(origin));
  VALUE(host[2]);
  SHOW(cudaEventQuery(joined));
  SHOW(cudaStreamWaitEvent(origin, joined));
  SHOW(cudaGraphExecDestroy(executable));
}

void allocation_in_a_graph() {
  int* scratch = nullptr;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  SHOW(cudaMallocAsync(&scratch, sizeof(int), origin));
  cudaMemsetAsync(scratch, 0, sizeof(int), origin);
  append<<<1, 1, 0, origin>>>(scratch, 8);
  cudaMemcpyAsync(host, scratch, sizeof(int), cudaMemcpyDeviceToHost, origin);
  SHOW(cudaFreeAsync(scratch, origin));
  SHOW(cudaStreamEndCapture(origin, &graph));
  cudaGraphInstantiate(&executable, graph, 0);
  SHOW(cudaGraphLaunch(executable, origin));
  SHOW(cudaGraphLaunch(executable, origin));
  SHOW(cudaStreamSynchronize(origin));
  VALUE(host[0]);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

template <class Misuse>
void during_capture(const char* what, cudaStreamCaptureMode mode, Misuse misuse) {
  cudaStreamBeginCapture(origin, mode);
  append<<<1, 1, 0, origin>>>(device, 1);
  const cudaError_t answer = misuse();
  const int status = status_of(origin);
  const cudaError_t next = cudaMemsetAsync(device, 0, 4, origin);
  const cudaError_t end = cudaStreamEndCapture(origin, &graph);
  std::printf("%s, mode %d: %s, capture status %d, next call %d, end %d, then %d\n", what, mode,
              name_of(answer), status, next, end, status_of(origin));
  if (status_of(origin) != 0) cudaStreamEndCapture(origin, &graph);
  cudaGetLastError();
}
#define DURING_CAPTURE(mode, ...) \
  during_capture(#__VA_ARGS__, cudaStreamCaptureMode##mode, [&] { return __VA_ARGS__; })

cudaError_t fork() {
  cudaEventRecord(forked, origin);
  return cudaStreamWaitEvent(branch, forked);
}

template <class Call>
cudaError_t on_another_thread(Call call) {
  cudaError_t status;
  std::thread([&] { status = call(); }).join();
  return status;
}

void misuses() {
  void* p = nullptr;
  cudaEvent_t outside;
  cudaEventCreate(&outside);
  cudaEventRecord(outside, branch);
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(origin, &graph));
  DURING_CAPTURE(Global, cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  DURING_CAPTURE(Global, cudaStreamSynchronize(origin));
  DURING_CAPTURE(Relaxed, cudaStreamQuery(origin));
  DURING_CAPTURE(Global, cudaStreamSynchronize(branch));
  DURING_CAPTURE(Relaxed, cudaStreamSynchronize(branch));
  DURING_CAPTURE(Global, cudaEventQuery(outside));
  DURING_CAPTURE(Relaxed, cudaDeviceSynchronize());
  DURING_CAPTURE(Global, cudaMalloc(&p, 4));
  DURING_CAPTURE(Relaxed, cudaMalloc(&p, 4));
  DURING_CAPTURE(Global, cudaFree(p));
  DURING_CAPTURE(Global, cudaMallocHost(&p, 4));
  DURING_CAPTURE(Global, on_another_thread([&] { return cudaMalloc(&p, 4); }));
  DURING_CAPTURE(ThreadLocal, on_another_thread([&] { return cudaMalloc(&p, 4); }));
  DURING_CAPTURE(Global, cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
  DURING_CAPTURE(Global, cudaMemsetAsync(device, 0, 4, nullptr));
  DURING_CAPTURE(Global, cudaMemcpyAsync(&p, device, 4, cudaMemcpyDeviceToHost, origin));
  DURING_CAPTURE(Global, cudaStreamAddCallback(origin, [](auto, auto, auto) {}, nullptr, 0));
  DURING_CAPTURE(Global, cudaStreamWaitEvent(origin, outside));
  DURING_CAPTURE(Global, (cudaEventRecord(forked, origin), cudaEventSynchronize(forked)));
  DURING_CAPTURE(Global, fork());
  DURING_CAPTURE(Global, (fork(), cudaMemsetAsync(device, 0, 4, branch)));
  DURING_CAPTURE(Global, (fork(), cudaStreamEndCapture(branch, &graph)));
  DURING_CAPTURE(Global, on_another_thread([] { return cudaStreamEndCapture(origin, &graph); }));
}

// A bad copy fails at once, but a bad memset only later.
void out_of_range() {
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal);
  SHOW(cudaMemcpyAsync(host, device, 12, cudaMemcpyDeviceToHost, origin));
  SHOW(cudaMemsetAsync(device, 0, 12, origin));
  SHOW(cudaStreamEndCapture(origin, &graph));
  SHOW(cudaGraphInstantiate(&executable, graph, 0));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaStreamCreate(&origin);
  cudaStreamCreate(&branch);
  cudaEventCreate(&forked);
  cudaEventCreate(&joined);
  cudaMalloc(&device, 2 * sizeof(int));
  cudaMallocHost(&host, 3 * sizeof(int));
  fork_and_join();
  allocation_in_a_graph();
  out_of_range();
  misuses();
}
