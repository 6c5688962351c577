// A solution to exercise 705.

#include <climits>

#include "helper.h"

constexpr int kThreads = 128;

// Gives every thread the largest, or the smallest, of the block's values.
__device__ int block_extreme(int value, bool want_largest) {
  __shared__ int values[kThreads];
  const unsigned t = threadIdx.x;
  values[t] = value;
  __syncthreads();
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (t < half) {
      const int other = values[t + half];
      values[t] = want_largest ? max(values[t], other) : min(values[t], other);
    }
    __syncthreads();
  }
  const int result = values[0];
  __syncthreads();  // all must have read it before the next call overwrites it
  return result;
}

// A block for each row.
__global__ void measure_rows(const int* in, int columns, int* ranges, int* widest) {
  const int* row = in + size_t{blockIdx.x} * columns;
  int largest = INT_MIN;
  int smallest = INT_MAX;
  for (int i = threadIdx.x; i < columns; i += kThreads) {
    largest = max(largest, row[i]);
    smallest = min(smallest, row[i]);
  }
  largest = block_extreme(largest, true);
  smallest = block_extreme(smallest, false);

  if (threadIdx.x == kThreads - 1) {
    const int range = largest - smallest;
    ranges[blockIdx.x] = range;
    atomicMax(widest, range);  // other blocks are doing the same
  }
}

void find_ranges(const int* in, int rows, int columns, int* ranges, int* widest) {
  CHECK(cudaMemset(widest, 0, sizeof(int)));
  measure_rows<<<rows, kThreads>>>(in, columns, ranges, widest);
  CHECK(cudaGetLastError());
}
