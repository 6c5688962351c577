// Exercise 305: an exclusive scan of any length. README.md has the task.
//
// Check: make check EXERCISE=305

#include "helper.h"

constexpr unsigned kThreads = 256;

__global__ void scan_tiles(const unsigned* lengths, unsigned* offsets, size_t n) {
  __shared__ unsigned sums[kThreads];
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  const unsigned length = i < n ? lengths[i] : 0;
  unsigned sum = length;
  for (unsigned distance = 1; distance < kThreads; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= distance) sum += sums[threadIdx.x - distance];
    __syncthreads();
  }
  if (i < n) offsets[i] = sum - length;
}

// Both pointers are to device memory, n elements each.
void find_offsets(const unsigned* lengths, unsigned* offsets, size_t n) {
  const auto tiles = static_cast<unsigned>((n + kThreads - 1) / kThreads);
  scan_tiles<<<tiles, kThreads>>>(lengths, offsets, n);
  CHECK(cudaGetLastError());
  // TODO: every tile has started again from 0. Give each its carry.
}
