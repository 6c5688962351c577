// Kernels that each meet one of the hardware's rarer costs. Those that share a first word do one
// job.
#include "bench.h"

__constant__ float table[4096];

__device__ float divide_often(float x, float by, int rounds) {
  for (int i = 0; i < rounds; i++) x /= by;
  return x;
}
__global__ void divide_ones(float* out, float by, int rounds) {
  out[INDEX] = divide_often(1, by, rounds);
}
__global__ void divide_zeros(float* out, float by, int rounds) {
  out[INDEX] = divide_often(by - 1, by, rounds);
}
__global__ void root_of_zero(double* out, double x, int rounds) {
  for (int i = 0; i < rounds; i++) x = sqrt(x);
  out[INDEX] = x;
}
__global__ void lookup_constant(const unsigned* random, float* out) {
  out[INDEX] = table[random[INDEX] % 4096];
}
__global__ void lookup_global(const unsigned* random, const float* values, float* out) {
  out[INDEX] = values[random[INDEX] % 4096];
}

__device__ void add_by_swapping(int* total) {
  int seen = *total;
  for (int was = 0; (was = atomicCAS(total, seen, seen + 1)) != seen;) seen = was;
}
__global__ void swaps_by_threads(int* total) { add_by_swapping(total); }
__global__ void leaders_swap(int* total) {
  if (threadIdx.x == 0) add_by_swapping(total);
}
__global__ void leaders_lock(int* lock, volatile int* total) {
  if (threadIdx.x > 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total = *total + 1;
  __threadfence();
  atomicExch(lock, 0);
}
// A flag that an earlier launch has set is one round behind.
__global__ void pass_flags(int* flags, volatile int* sums, int round) {
  const int i = blockIdx.x;
  if (threadIdx.x > 0) return;
  while (i > 0 && atomicAdd(&flags[i - 1], 0) != round) {
  }
  __threadfence();
  sums[i + 1] = sums[i] + 1;
  __threadfence();
  atomicExch(&flags[i], round);
}

__global__ void large_local_array(float* out, int step) {
  float values[256];
  for (int i = 0; i < 256; i++) values[i] = i;
  float sum = 0;
  for (int i = 0; i < 128; i++) values[i * step % 256] = sum += values[i * step * 5 % 256];
  out[INDEX] = sum;
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  float* const out = bench.out;
  int* const zeros = bench.out_as<int>() + bench.n;
  int round = 0;
  RUN(divide_ones, 132, 128, out, 1, 500);
  RUN(divide_zeros, 132, 128, out, 1, 500);
  RUN(root_of_zero, 132, 128, bench.out_as<double>(), 0, 300);
  RUN(lookup_constant, 1056, 256, bench.random, out);
  RUN(lookup_global, 1056, 256, bench.random, bench.in, out);
  RUN(swaps_by_threads, 8, 128, zeros);
  RUN(leaders_swap, 500, 64, zeros);
  RUN(leaders_lock, 500, 64, zeros + 1024, zeros);
  RUN(pass_flags, 500, 64, zeros + 2048, zeros + 4096, ++round);
  RUN(large_local_array, 512, 128, out, 1);
  return bench.finish();
}
