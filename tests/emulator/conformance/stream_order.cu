// Launches are asynchronous, and streams are ordered only by events and by the legacy default
// stream.
#include <cstdio>

#define SHOW(call) std::printf("%-44s %s\n", #call, cudaGetErrorName(call))

__global__ void wait_for_host(volatile int* gate) {
  while (*gate == 0) {
  }
}
__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

int main() {
  int *gate, *digits, *other, host = 0;
  cudaHostAlloc(&gate, sizeof(int), cudaHostAllocMapped);
  cudaMalloc(&digits, sizeof(int));
  cudaMalloc(&other, sizeof(int));
  cudaMemset(digits, 0, sizeof(int));
  cudaMemset(other, 0, sizeof(int));
  cudaStream_t held, follower, independent;
  cudaStreamCreate(&held);
  cudaStreamCreateWithFlags(&follower, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
  cudaEvent_t passed;
  cudaEventCreate(&passed);
  append<<<1, 1>>>(digits, 1);  // also loads the kernel, which may wait for the device
  cudaDeviceSynchronize();

  *gate = 0;
  wait_for_host<<<1, 1, 0, held>>>(gate);
  append<<<1, 1, 0, held>>>(digits, 2);
  append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 3);
  cudaEventRecord(passed, cudaStreamLegacy);
  cudaStreamWaitEvent(follower, passed);
  append<<<1, 1, 0, follower>>>(digits, 4);
  append<<<1, 1, 0, independent>>>(other, 7);
  SHOW(cudaStreamSynchronize(independent));
  SHOW(cudaStreamQuery(held));
  SHOW(cudaStreamQuery(cudaStreamLegacy));
  SHOW(cudaEventQuery(passed));
  SHOW(cudaStreamQuery(follower));
  SHOW(cudaGetLastError());

  *static_cast<volatile int*>(gate) = 1;
  SHOW(cudaStreamSynchronize(follower));
  SHOW(cudaStreamQuery(held));
  cudaMemcpy(&host, digits, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("order of work: %d\n", host);
}
