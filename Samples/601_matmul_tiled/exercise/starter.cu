// Exercise 601: C = A times B transposed, for any shape. README.md has the task.
//
// Check: make check EXERCISE=601

#include "helper.h"

constexpr int kTile = 16;

// TODO: this takes m, n and k to be equal, and a multiple of kTile.
__global__ void multiply_tiles(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile + 1];  // read down its columns, hence the padding
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t row = blockIdx.y * kTile + y;
  const size_t column = blockIdx.x * kTile + x;
  const size_t b_row = blockIdx.x * kTile + y;  // so that a warp loads along a row of B

  float sum = 0;
  for (int depth = 0; depth < n; depth += kTile) {
    a_tile[y][x] = a[row * n + depth + x];
    b_tile[y][x] = b[b_row * n + depth + x];
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[y][i] * b_tile[x][i];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// A is m x k, B is n x k and C is m x n, all in device memory.
void multiply_transposed(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 blocks(n / kTile, n / kTile);  // TODO: cover all of C
  multiply_tiles<<<blocks, dim3(kTile, kTile)>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
