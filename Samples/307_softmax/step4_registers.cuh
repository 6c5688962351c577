// Step 4: the block holds its row in registers, so memory is read once and written once.
#pragma once

#include "row_reduce.cuh"

constexpr unsigned kItems = 16;  // for each thread
constexpr unsigned kMostThreads = 1024;
constexpr unsigned kLongestRow = kItems * kMostThreads;

// The block must have a thread for every kItems columns.
// An array stays in registers only if every index is a constant, so the loops are unrolled.
__global__ void __launch_bounds__(kMostThreads)
    softmax_in_registers(const float* in, float* out, size_t columns) {
  const size_t start = blockIdx.x * columns;
  float values[kItems];
  float largest = Max::kIdentity;
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned i = item * blockDim.x + threadIdx.x;
    values[item] = i < columns ? in[start + i] : -INFINITY;  // whose exponential is 0
    largest = fmaxf(largest, values[item]);
  }
  largest = block_reduce<Max>(largest);

  float sum = 0;
#pragma unroll
  for (float& value : values) {
    value = expf(value - largest);
    sum += value;
  }
  const float scale = 1 / block_reduce<Sum>(sum);

#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const unsigned i = item * blockDim.x + threadIdx.x;
    if (i < columns) out[start + i] = values[item] * scale;
  }
}
