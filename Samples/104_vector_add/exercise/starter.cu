// Exercise 104: product[i] = a[i] * b[i]. README.md has the task.
//
// Check: make check EXERCISE=104

#include "helper.h"

__global__ void multiply(const float* a, const float* b, float* product, size_t n) {
  // TODO: find this thread's element, and compute it.
}

// The three pointers are to device memory, n floats each.
void vector_multiply(const float* a, const float* b, float* product, size_t n) {
  const unsigned threads = 256;
  const unsigned blocks = 1;  // TODO: enough blocks for n elements
  multiply<<<blocks, threads>>>(a, b, product, n);
  CHECK(cudaGetLastError());
}
