// Exercise 207: a quarter turn, coalesced and with no bank conflict. README.md has the task.
//
// Check: make check EXERCISE=207

#include "helper.h"

constexpr unsigned kTile = 32;
constexpr unsigned kBlockRows = 8;

// A block takes one tile of the input.
__global__ void turn(const float* in, float* out, size_t rows, size_t columns) {
  const size_t top = size_t{blockIdx.y} * kTile;
  const size_t left = size_t{blockIdx.x} * kTile;

  // TODO: these reads are coalesced, but the writes are not.
  for (unsigned y = threadIdx.y; y < kTile; y += kBlockRows) {
    const size_t row = top + y;
    const size_t column = left + threadIdx.x;
    if (row < rows && column < columns)
      out[column * rows + (rows - 1 - row)] = in[row * columns + column];
  }
}

// Both pointers are to device memory.
void rotate_clockwise(const float* in, float* out, size_t rows, size_t columns) {
  const dim3 grid(static_cast<unsigned>((columns + kTile - 1) / kTile),
                  static_cast<unsigned>((rows + kTile - 1) / kTile));
  turn<<<grid, dim3(kTile, kBlockRows)>>>(in, out, rows, columns);
  CHECK(cudaGetLastError());
}
