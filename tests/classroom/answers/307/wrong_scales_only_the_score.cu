// Expect: out: element

#include "helper.h"

constexpr unsigned kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ float warp_sum(float value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

__device__ float warp_max(float value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

__global__ void softmax_rows(const float* scores, float* out, size_t columns, float temperature) {
  const float* row = scores + blockIdx.x * columns;
  float largest = -INFINITY;
  for (size_t i = threadIdx.x; i < columns; i += kWarpSize) largest = fmaxf(largest, row[i]);
  largest = warp_max(largest);

  float sum = 0;
  for (size_t i = threadIdx.x; i < columns; i += kWarpSize)
    sum += expf(row[i] / temperature - largest);
  sum = warp_sum(sum);

  for (size_t i = threadIdx.x; i < columns; i += kWarpSize) {
    out[blockIdx.x * columns + i] = expf(row[i] / temperature - largest) / sum;
  }
}

void softmax(const float* scores, float* out, size_t rows, size_t columns, float temperature) {
  softmax_rows<<<static_cast<unsigned>(rows), kWarpSize>>>(scores, out, columns, temperature);
  CHECK(cudaGetLastError());
}
