// Expect: leave its own length out

#include "helper.h"

constexpr unsigned kThreads = 256;

__global__ void scan_tiles(const unsigned* lengths, unsigned* offsets, size_t n, unsigned* totals) {
  __shared__ unsigned sums[kThreads];
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  const unsigned length = i < n ? lengths[i] : 0;
  unsigned sum = length;
  for (unsigned distance = 1; distance < kThreads; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= distance) sum += sums[threadIdx.x - distance];
    __syncthreads();
  }
  if (i < n) offsets[i] = sum;
  if (threadIdx.x == kThreads - 1) totals[blockIdx.x] = sum;
}

__global__ void add_carries(unsigned* offsets, size_t n, const unsigned* carries) {
  const size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < n) offsets[i] += carries[blockIdx.x];
}

void find_offsets(const unsigned* lengths, unsigned* offsets, size_t n) {
  const auto tiles = static_cast<unsigned>((n + kThreads - 1) / kThreads);
  unsigned* d_totals = nullptr;
  unsigned* d_carries = nullptr;
  CHECK(cudaMalloc(&d_totals, tiles * sizeof(unsigned)));
  CHECK(cudaMalloc(&d_carries, tiles * sizeof(unsigned)));

  scan_tiles<<<tiles, kThreads>>>(lengths, offsets, n, d_totals);
  CHECK(cudaGetLastError());
  if (tiles > 1) {
    find_offsets(d_totals, d_carries, tiles);
    add_carries<<<tiles, kThreads>>>(offsets, n, d_carries);
    CHECK(cudaGetLastError());
  }

  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(d_totals));
  CHECK(cudaFree(d_carries));
}
