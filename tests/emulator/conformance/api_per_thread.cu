// With a default stream for each thread, one thread's work does not wait for another's.
// Flags: --default-stream per-thread
#include <thread>

#include "show.h"

__global__ void wait_for_host(volatile int* gate) {
  while (*gate == 0) {
  }
}
__global__ void store(int* p, int value) { *p = value; }

int main() {
  int *gate, *device;
  cudaMallocHost(&gate, sizeof(int));
  cudaMalloc(&device, sizeof(int));
  store<<<1, 1>>>(device, 1);
  cudaDeviceSynchronize();
  unsigned long long mine = 0, other = 0;
  cudaStreamGetId(nullptr, &mine);
  cudaStreamGetId(cudaStreamPerThread, &other);
  VALUE(mine == other);

  *gate = 0;
  wait_for_host<<<1, 1>>>(gate);
  std::thread([&] {
    int value = 0;
    store<<<1, 1>>>(device, 2);
    SHOW(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    VALUE(value);
    SHOW(cuStreamSynchronize(nullptr));
    SHOW(cudaStreamQuery(cudaStreamLegacy));
    cudaStreamGetId(nullptr, &other);
  }).join();
  VALUE(mine == other);
  SHOW(cudaStreamQuery(nullptr));
  SHOW(cuStreamQuery(nullptr));
  *static_cast<volatile int*>(gate) = 1;
  SHOW(cudaStreamSynchronize(nullptr));
}
