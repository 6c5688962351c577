// Expect: race

#include "helper.h"

static __global__ void tally(const int* readings, size_t n, unsigned* counts, unsigned bins) {
  extern __shared__ unsigned mine[];
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) mine[bin] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const auto bin = static_cast<unsigned>(readings[i]);
    if (bin < bins) atomicAdd(&mine[bin], 1);
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    counts[bin] += mine[bin];
  }
}

void count_readings(const int* readings, size_t n, unsigned* counts, int bins) {
  CHECK(cudaMemsetAsync(counts, 0, bins * sizeof(unsigned)));
  tally<<<5, 128, bins * sizeof(unsigned)>>>(readings, n, counts, bins);
}
