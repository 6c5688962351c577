// Expect: race

#include "helper.h"

constexpr unsigned kTile = 32;
constexpr unsigned kBlockRows = 8;

__global__ void turn(const float* in, float* out, size_t rows, size_t columns) {
  __shared__ float tile[kTile][kTile + 1];
  const size_t top = size_t{blockIdx.y} * kTile;
  const size_t left = size_t{blockIdx.x} * kTile;

  for (unsigned y = threadIdx.y; y < kTile; y += kBlockRows) {
    const size_t row = top + y;
    const size_t column = left + threadIdx.x;
    if (row < rows && column < columns) tile[y][threadIdx.x] = in[row * columns + column];
  }

  for (unsigned x = threadIdx.y; x < kTile; x += kBlockRows) {
    const size_t row = top + threadIdx.x;
    const size_t column = left + x;
    if (row < rows && column < columns)
      out[column * rows + (rows - 1 - row)] = tile[threadIdx.x][x];
  }
}

void rotate_clockwise(const float* in, float* out, size_t rows, size_t columns) {
  const dim3 grid(static_cast<unsigned>((columns + kTile - 1) / kTile),
                  static_cast<unsigned>((rows + kTile - 1) / kTile));
  turn<<<grid, dim3(kTile, kBlockRows)>>>(in, out, rows, columns);
  CHECK(cudaGetLastError());
}
