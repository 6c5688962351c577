// The right answer, in double precision. A CPU would need minutes at full size, so the plainest
// possible kernel computes it, and the CPU checks that kernel.
#pragma once

#include <cstdint>
#include <vector>

#include "helper.h"
#include "problem.cuh"

__global__ void reference_matmul(Problem p, double* c) {
  const int64_t row = int64_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const int64_t column = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= p.m || column >= p.n) return;
  double sum = 0;
  for (int64_t i = 0; i < p.k; ++i) {
    sum += double{p.a[row * p.k + i]} * p.b[i * p.n + column];
  }
  c[row * p.n + column] = sum;
}

// a and b are the host's copies of p.a and p.b.
inline std::vector<double> reference_product(const Problem& p, const std::vector<float>& a,
                                             const std::vector<float>& b) {
  const size_t bytes = primer::bytes<double>(p.m, p.n);
  double* d_c = nullptr;
  CHECK(cudaMalloc(&d_c, bytes));
  CHECK(cudaMemset(d_c, 0xff, bytes));
  reference_matmul<<<dim3(tiles_over(p.n, 32), tiles_over(p.m, 32)), dim3(32, 32)>>>(p, d_c);
  CHECK(cudaGetLastError());
  std::vector<double> c(bytes / sizeof(double));
  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_c));

  // Every element of a small product, and a few million terms' worth of a large one.
  const size_t stride = c.size() * p.k / 3'000'000 + 1;
  for (size_t at = 0; at < c.size(); at += stride) {
    const size_t row = at / p.n;
    const size_t column = at % p.n;
    double sum = 0;
    for (int64_t i = 0; i < p.k; ++i) {
      sum += double{a[row * p.k + i]} * b[i * p.n + column];
    }
    // Each product is exact in double and the order is the same, so the sums are equal.
    primer::expect(c[at] == sum, "the reference kernel disagrees with the CPU");
  }
  return c;
}
