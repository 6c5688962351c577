// Every atomic operation, in global and shared memory, with results that do not depend on order.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cuda/atomic>

#include "device_array.h"

struct Totals {
  unsigned long long wide_sum, wide_xor;
  long long wide_min;
  double real_sum;
  int sum, difference, least, most;
  unsigned unsigned_most, all, any, odd, up, down, swapped;
  float float_sum, tiny_sum;
  __half2 half_sum;
  __nv_bfloat162 brain_sum;
  unsigned short short_count, padding;
};

__device__ void update(Totals& t, int i) {
  const unsigned bits = i * 2654435761U;
  atomicAdd(&t.wide_sum, static_cast<unsigned long long>(bits) << 8);
  atomicXor(&t.wide_xor, static_cast<unsigned long long>(bits) * bits);
  atomicMin(&t.wide_min, -static_cast<long long>(bits));
  atomicAdd(&t.real_sum, 0.25 * i);
  atomicAdd(&t.sum, i);
  atomicSub(&t.difference, i);
  atomicMin(&t.least, static_cast<int>(bits));
  atomicMax(&t.most, static_cast<int>(bits));
  atomicMax(&t.unsigned_most, bits);
  atomicAnd(&t.all, bits | 0xf0);
  atomicOr(&t.any, bits & 0x5a5a);
  atomicXor(&t.odd, bits);
  atomicInc(&t.up, 16);
  atomicDec(&t.down, 22);
  atomicExch(&t.swapped, 9);
  atomicAdd(&t.float_sum, 0.5F);
  atomicAdd(&t.tiny_sum, 1e-42F);  // subnormal: global memory flushes it, and shared does not
  atomicAdd(&t.half_sum, __floats2half2_rn(1, -0.5F));
  atomicAdd(&t.brain_sum, __floats2bfloat162_rn(1, -0.5F));
  for (unsigned short seen = 0, old = 0;; seen = old) {
    old = atomicCAS(&t.short_count, seen, static_cast<unsigned short>(seen + 3));
    if (old == seen) break;
  }
}

__global__ void in_global(Totals* t) {
  update(*t, static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

__global__ void in_shared(Totals* out) {
  __shared__ Totals t;
  if (threadIdx.x == 0) t = *out;
  __syncthreads();
  update(t, static_cast<int>(threadIdx.x));
  __syncthreads();
  if (threadIdx.x == 0) *out = t;
}

// Each block waits for the one after it, so none can finish until all have started.
__global__ void relay(int* flags, int* out) {
  using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
  if (threadIdx.x != 0) return;
  int before = 0;
  if (blockIdx.x + 1 < gridDim.x) {
    while (Flag(flags[blockIdx.x + 1]).load(cuda::memory_order_acquire) == 0) __nanosleep(20);
    before = out[blockIdx.x + 1];
  }
  out[blockIdx.x] = 3 * before + 1;
  Flag(flags[blockIdx.x]).store(1, cuda::memory_order_release);
}

void show(const char* title, const Totals& t) {
  std::printf("%s: %llx %llx %lld %g %d %d %d %d\n", title, t.wide_sum, t.wide_xor, t.wide_min,
              t.real_sum, t.sum, t.difference, t.least, t.most);
  std::printf("  %x %x %x %x %u %u %u %g %g %g %g %u\n", t.unsigned_most, t.all, t.any, t.odd, t.up,
              t.down, t.swapped, t.float_sum, t.tiny_sum, __high2float(t.half_sum),
              __low2float(t.brain_sum), t.short_count);
}

int main() {
  std::vector<Totals> start(1);
  start[0].all = ~0U;
  const DeviceArray<Totals> global(start);
  const DeviceArray<Totals> shared(start);
  in_global<<<3, 70>>>(global.data());
  in_shared<<<1, 210>>>(shared.data());
  show("global", global.read()[0]);
  show("shared", shared.read()[0]);

  const DeviceArray<int> flags(8);
  const DeviceArray<int> out(8);
  relay<<<8, 64>>>(flags.data(), out.data());
  std::printf("relay: %d\n", out.read()[0]);
}
