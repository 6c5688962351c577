// Step 2: x chooses the column. A warp now reads one value of A, and 32 neighbours in a row of B.
#pragma once

#include <cstdint>

#include "helper.h"
#include "problem.cuh"

__global__ void matmul_coalesced(Problem p) {
  const int64_t row = int64_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const int64_t column = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= p.m || column >= p.n) return;
  float sum = 0;
  for (int64_t i = 0; i < p.k; ++i) sum += p.a[row * p.k + i] * p.b[i * p.n + column];
  p.c[row * p.n + column] = sum;
}

inline void launch_coalesced(const Problem& p) {
  matmul_coalesced<<<dim3(tiles_over(p.n, 32), tiles_over(p.m, 32)), dim3(32, 32)>>>(p);
  CHECK(cudaGetLastError());
}
