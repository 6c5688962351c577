// Exercise 303: a histogram that loses nothing. README.md has the task.
//
// Check: make check EXERCISE=303

#include "helper.h"

__global__ void count(const int* readings, size_t n, unsigned* counts, int bins) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) ++counts[readings[i]];  // TODO: make this right for any readings, in any order
}

// Both pointers are to device memory. Nobody has cleared the counts.
void count_readings(const int* readings, size_t n, unsigned* counts, int bins) {
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  count<<<blocks, threads>>>(readings, n, counts, bins);
  CHECK(cudaGetLastError());
}
