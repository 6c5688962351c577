// Expect: a lane that takes no part

#include "helper.h"

constexpr unsigned kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__global__ void sum_rows(const int* in, int* sums, size_t rows, unsigned columns) {
  const size_t row = (size_t{blockIdx.x} * blockDim.x + threadIdx.x) / kWarpSize;
  const unsigned lane = threadIdx.x % kWarpSize;
  if (row >= rows || lane >= columns) return;

  int value = in[row * columns + lane];
  for (unsigned distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_down_sync(kAllLanes, value, distance);
  }
  if (lane == 0) sums[row] = value;
}

void row_sums(const int* in, int* sums, size_t rows, unsigned columns) {
  const unsigned rows_per_block = 8;
  const auto blocks = static_cast<unsigned>((rows + rows_per_block - 1) / rows_per_block);
  sum_rows<<<blocks, rows_per_block * kWarpSize>>>(in, sums, rows, columns);
  CHECK(cudaGetLastError());
}
