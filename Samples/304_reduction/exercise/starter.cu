// Exercise 304: the largest of n floats. README.md has the task.
//
// Check: make check EXERCISE=304

#include "helper.h"

constexpr unsigned kThreads = 256;

// Each block leaves the largest of its share of `in` at out[blockIdx.x].
__global__ void block_maxima(const float* in, size_t n, float* out) {
  // TODO: give each thread a value, and bring the block's values down to one.
}

// Both pointers are to device memory.
void find_maximum(const float* in, size_t n, float* maximum) {
  // TODO: use many blocks, and then combine their answers.
  block_maxima<<<1, kThreads>>>(in, n, maximum);
  CHECK(cudaGetLastError());
}
