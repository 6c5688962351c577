// Kernels that each meet one of the hardware's rarer costs. Those that share a first word do one
// job.
#include <cuda_fp16.h>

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

template <bool kGivesUp>
__device__ void swap_in_maximum(float* most, float value) {
  int* const word = reinterpret_cast<int*>(most);
  for (int seen = *word, was = 0; !kGivesUp || value > __int_as_float(seen); seen = was) {
    was = atomicCAS(word, seen, __float_as_int(fmaxf(value, __int_as_float(seen))));
    if (was == seen) return;
  }
}
__global__ void maximum_always(const float* in, float* most) {
  swap_in_maximum<false>(most, in[INDEX]);
}
__global__ void maximum_giving_up(const float* in, float* most) {
  swap_in_maximum<true>(most, in[INDEX]);
}
__global__ void rising_maximum(float* most) { swap_in_maximum<true>(most, 1.0F + INDEX); }
__global__ void guarded_maximum(const unsigned* random, unsigned* most) {
  if (random[INDEX] > *most) atomicMax(most, random[INDEX]);
}
__global__ void bins_by_swapping(const unsigned* random, int* bins) {
  add_by_swapping(bins + random[INDEX] % 256);
}
__global__ void shared_swaps(int* totals) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  add_by_swapping(&total);
  __syncthreads();
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}
__global__ void halves_added(const unsigned* random, __half* bins) {
  atomicAdd(bins + random[INDEX] % 4096, __float2half(1));
}

__global__ void raise_flag(const float* in, int* found) {
  if (in[INDEX] > 0.5F) *found = 1;
}
__global__ void watch_flag(const volatile int* flag, int* out) { out[INDEX] = *flag; }
__global__ void one_long_row(const float* in, float* out, int longest) {
  const int length = INDEX == 150000 ? longest : 1;
  float sum = 0;
  for (int i = 0; i < length; i++) sum += in[INDEX + i];
  out[INDEX] = sum;
}
__global__ void match_lanes(unsigned* out, int rounds) {
  unsigned peers = 0;
  for (int i = 0; i < rounds; i++) peers += __match_any_sync(~0U, threadIdx.x % 16 + i);
  out[INDEX] = peers;
}
__global__ void box_of_texels(cudaTextureObject_t line, float* out, int width) {
  float sum = 0;
  for (int i = 0; i < width; i++) sum += tex1Dfetch<float>(line, static_cast<int>(INDEX) + i);
  out[INDEX] = sum;
}
__global__ void pinned_twice(const float* on_host, float* out) {
  out[INDEX] = on_host[INDEX] + on_host[INDEX ^ 1];
}
__global__ void print_nothing(const char* empty) { printf("%s", empty); }
__global__ void allocate_each(float* out, int count) {
  auto* const mine = static_cast<volatile float*>(malloc(count * sizeof(float)));
  if (mine == nullptr) return;
  mine[0] = 1;
  out[INDEX] = mine[0];
  free(const_cast<float*>(mine));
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

  // Each of these has zeros of its own.
  const auto own = [&](int number) { return out + 2 * bench.n + number * 4096; };
  RUN(maximum_always, 528, 256, bench.in, own(0));
  RUN(maximum_giving_up, 528, 256, bench.in, own(1));
  RUN(rising_maximum, 132, 256, own(2));
  RUN(guarded_maximum, 8192, 256, bench.random, reinterpret_cast<unsigned*>(own(3)));
  RUN(bins_by_swapping, 132, 256, bench.random, reinterpret_cast<int*>(own(4)));
  RUN(halves_added, 1024, 256, bench.random, reinterpret_cast<__half*>(own(5)));
  RUN(raise_flag, 8192, 256, bench.in, reinterpret_cast<int*>(own(6)));
  RUN(print_nothing, 8, 256, reinterpret_cast<char*>(own(7)));
  RUN(shared_swaps, 1056, 256, bench.out_as<int>());
  RUN(watch_flag, 8192, 256, zeros, bench.out_as<int>());
  RUN(one_long_row, 1024, 256, bench.in, out, 20000);
  RUN(match_lanes, 528, 256, bench.out_as<unsigned>(), 50);
  RUN(allocate_each, 8, 256, out, 16);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {bench.in, cudaCreateChannelDesc<float>(), bench.n * sizeof(float)};
  const cudaTextureDesc reading{};
  cudaTextureObject_t line = 0;
  cudaCreateTextureObject(&line, &resource, &reading, nullptr);
  RUN(box_of_texels, 1056, 256, line, out, 64);
  float* on_host = nullptr;
  cudaMallocHost(&on_host, 2048 * 256 * sizeof(float));
  std::fill_n(on_host, 2048 * 256, 1.0F);
  RUN(pinned_twice, 2048, 256, on_host, out);
  cudaDeviceSynchronize();
  cudaDestroyTextureObject(line);
  cudaFreeHost(on_host);
  return bench.finish();
}
