// Exercise 307: a softmax for scores of any size. README.md has the task.
//
// Check: make check EXERCISE=307

#include "helper.h"

constexpr unsigned kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

// Lanes swap values, so every lane ends with the result.
__device__ float warp_sum(float value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

// A block is one warp, and has one row.
__global__ void softmax_rows(const float* scores, float* out, size_t columns, float temperature) {
  const float* row = scores + blockIdx.x * columns;

  // TODO: keep the terms from overflowing, and their sum from vanishing.
  float sum = 0;
  for (size_t i = threadIdx.x; i < columns; i += kWarpSize) sum += expf(row[i] / temperature);
  sum = warp_sum(sum);

  for (size_t i = threadIdx.x; i < columns; i += kWarpSize) {
    out[blockIdx.x * columns + i] = expf(row[i] / temperature) / sum;
  }
}

void softmax(const float* scores, float* out, size_t rows, size_t columns, float temperature) {
  softmax_rows<<<static_cast<unsigned>(rows), kWarpSize>>>(scores, out, columns, temperature);
  CHECK(cudaGetLastError());
}
