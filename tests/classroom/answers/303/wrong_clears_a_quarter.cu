// Expect: Not every counter was cleared

#include "helper.h"

__global__ void count(const int* readings, size_t n, unsigned* counts, int bins) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int reading = readings[i];
  if (reading >= 0 && reading < bins) atomicAdd(&counts[reading], 1);
}

void count_readings(const int* readings, size_t n, unsigned* counts, int bins) {
  CHECK(cudaMemset(counts, 0, bins));
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  count<<<blocks, threads>>>(readings, n, counts, bins);
  CHECK(cudaGetLastError());
}
