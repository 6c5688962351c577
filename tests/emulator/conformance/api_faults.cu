// The error of each kind of fault, which calls then fail, and CUDA after a fork.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdlib>

#include "show.h"

__global__ void store(int* p) { *p = 1; }
__global__ void trap() { __trap(); }
__global__ void insist(int n) { assert(n == 0); }

// A fault spoils its process, so each case has its own.
template <class Case>
void in_a_child(Case run) {
  if (fork() == 0) {
    run();
    std::exit(0);
  }
  wait(nullptr);
}

void aftermath() {
  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp properties;
  int *p, value;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaMalloc(&p, 4);
  store<<<1, 1, 0, stream>>>(nullptr);
  SHOW(cudaGetLastError());
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetDevice(&value));
  SHOW(cudaGetDeviceCount(&value));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaSetDevice(0));
  SHOW(cudaMemcpy(&value, p, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaEventRecord(event));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaFree(p));
  SHOW(cudaFree(nullptr));
  SHOW(cuCtxSynchronize());
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&p, 4));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  in_a_child(aftermath);
  in_a_child([] {
    char* p;
    cudaMalloc(&p, 16);
    store<<<1, 1>>>(reinterpret_cast<int*>(p + 1));
    SHOW(cudaDeviceSynchronize());
  });
  in_a_child([] {
    trap<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
  });
  in_a_child([] {
    insist<<<1, 1>>>(1);
    SHOW(cudaDeviceSynchronize());
  });
  SHOW(cudaFree(nullptr));
  in_a_child([] {
    void* p;
    SHOW(cudaMalloc(&p, 4));
  });
}
