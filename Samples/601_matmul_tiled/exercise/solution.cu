// A solution to exercise 601.

#include "helper.h"

constexpr int kTile = 16;

__global__ void multiply_tiles(const float* a, const float* b, float* c, size_t m, size_t n,
                               size_t k) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile + 1];  // read down its columns, hence the padding
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t row = blockIdx.y * kTile + y;
  const size_t column = blockIdx.x * kTile + x;
  const size_t b_row = blockIdx.x * kTile + y;  // so that a warp loads along a row of B

  // A thread outside C stays to fetch for the others, and zeros stand in beyond the edges.
  float sum = 0;
  for (size_t depth = 0; depth < k; depth += kTile) {
    a_tile[y][x] = row < m && depth + x < k ? a[row * k + depth + x] : 0;
    b_tile[y][x] = b_row < n && depth + x < k ? b[b_row * k + depth + x] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[y][i] * b_tile[x][i];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

void multiply_transposed(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 blocks((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  multiply_tiles<<<blocks, dim3(kTile, kTile)>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
