// Exercise 301: the sum of each short row, by shuffles. README.md has the task.
//
// Check: make check EXERCISE=301

#include "helper.h"

constexpr unsigned kWarpSize = 32;

__global__ void sum_rows(const int* in, int* sums, size_t rows, unsigned columns) {
  // TODO: find this warp's row and this lane's column.
  // TODO: add the row up with shuffles, and have one lane store the sum.
}

// Both pointers are to device memory. There are 1 to 32 columns.
void row_sums(const int* in, int* sums, size_t rows, unsigned columns) {
  const unsigned threads = 8 * kWarpSize;
  const unsigned blocks = 1;  // TODO: enough blocks for a warp a row
  sum_rows<<<blocks, threads>>>(in, sums, rows, columns);
  CHECK(cudaGetLastError());
}
