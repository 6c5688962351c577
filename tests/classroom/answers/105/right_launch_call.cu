// cudaLaunchKernel returns the launch's own status, so an older error can stay where it is.

#include "helper.h"

__global__ void divide(const int* a, const int* b, int* quotient, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (b[i] == 0) __trap();
  quotient[i] = a[i] / b[i];
}

cudaError_t try_divide(const int* a, const int* b, int* quotient, size_t n, unsigned blocks,
                       unsigned threads) {
  void* arguments[] = {&a, &b, &quotient, &n};
  cudaError_t status = cudaLaunchKernel(divide, blocks, threads, arguments);
  if (status == cudaSuccess) status = cudaStreamSynchronize(nullptr);
  if (status != cudaSuccess) cudaGetLastError();
  return status;
}
