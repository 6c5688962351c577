// A solution to exercise 105.

#include "helper.h"

// A zero divisor kills the kernel, as a bad address would.
__global__ void divide(const int* a, const int* b, int* quotient, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (b[i] == 0) __trap();
  quotient[i] = a[i] / b[i];
}

cudaError_t try_divide(const int* a, const int* b, int* quotient, size_t n, unsigned blocks,
                       unsigned threads) {
  // An older error went to its own caller as a status. Left here, it would pass for the launch's.
  cudaGetLastError();

  divide<<<blocks, threads>>>(a, b, quotient, n);
  const cudaError_t launch = cudaGetLastError();
  if (launch != cudaSuccess) return launch;

  // A crash comes later, and only a call that waits can see it.
  return cudaDeviceSynchronize();
}
