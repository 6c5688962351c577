// A solution to exercise 303.

#include "helper.h"

__global__ void count(const int* readings, size_t n, unsigned* counts, int bins) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int reading = readings[i];
  if (reading >= 0 && reading < bins) atomicAdd(&counts[reading], 1);
}

void count_readings(const int* readings, size_t n, unsigned* counts, int bins) {
  // Cleared before the launch: inside the kernel, no barrier could hold the other blocks back.
  CHECK(cudaMemset(counts, 0, bins * sizeof(unsigned)));
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  count<<<blocks, threads>>>(readings, n, counts, bins);
  CHECK(cudaGetLastError());
}
