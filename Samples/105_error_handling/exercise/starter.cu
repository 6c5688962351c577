// Exercise 105: return a status that can be trusted. README.md has the task.
//
// Check: make check EXERCISE=105

#include "helper.h"

// A zero divisor kills the kernel, as a bad address would.
__global__ void divide(const int* a, const int* b, int* quotient, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (b[i] == 0) __trap();
  quotient[i] = a[i] / b[i];
}

// The three pointers are to device memory, n ints each.
cudaError_t try_divide(const int* a, const int* b, int* quotient, size_t n, unsigned blocks,
                       unsigned threads) {
  // TODO: this can return cudaSuccess when no kernel has run.
  divide<<<blocks, threads>>>(a, b, quotient, n);
  return cudaDeviceSynchronize();
}
