// Accesses of 1 to 16 bytes, one pattern a kernel and one warp a launch. The accesses are written
// in PTX, so that the compiler neither merges nor drops them.
#include <cstdio>

template <int kBytes>
__device__ void through_shared(unsigned element) {
  __shared__ __align__(128) char cells[16 << 10];
  const auto at = static_cast<unsigned>(__cvta_generic_to_shared(cells + element * kBytes));
  unsigned a = element, b = 1, c = 2, d = 3;
  if constexpr (kBytes == 1) {
    asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(at), "r"(a));
    asm volatile("ld.volatile.shared.u8 %0, [%1];" : "=r"(a) : "r"(at));
  } else if constexpr (kBytes == 8) {
    asm volatile("st.volatile.shared.v2.u32 [%0], {%1, %2};" ::"r"(at), "r"(a), "r"(b));
    asm volatile("ld.volatile.shared.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(at));
  } else {
    asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(a), "r"(b),
                 "r"(c), "r"(d));
    asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(at));
  }
  if (a + b + c + d == 0xdeadbeef) __trap();
}

// The name, the lanes that take part, and the element that lane `t` takes.
#define PATTERNS(X)                                               \
  X(contiguous, true, t)                                          \
  X(broadcast, true, 0)                                           \
  X(stride_2, true, 2 * t)                                        \
  X(stride_16, true, 16 * t)                                      \
  X(pairs, true, t / 2)                                           \
  X(pairs_stride_2, true, t / 2 * 2)                              \
  X(pairs_stride_16, true, t / 2 * 16)                            \
  X(alternate, true, t % 2 + t / 4 * 2)                           \
  X(alternate_stride_16, true, (t % 2 + t / 4 * 2) * 16)          \
  X(fours, true, t / 4)                                           \
  X(fours_stride_16, true, t / 4 * 16)                            \
  X(eights_stride_16, true, t / 8 * 16)                           \
  X(halves_stride_16, true, t / 16 * 16)                          \
  X(repeat_4, true, t % 4)                                        \
  X(repeat_8, true, t % 8)                                        \
  X(repeat_16, true, t % 16)                                      \
  X(repeat_8_stride_16, true, t % 8 * 16)                         \
  X(interleaved, true, t / 2 + t % 2 * 16)                        \
  X(mixed_pairs, true, (t < 16 ? t / 2 : t % 2 + t / 4 * 2) * 16) \
  X(half_paired, true, (t < 16 ? t / 8 : t) * 16)                 \
  X(low_8, t < 8, t)                                              \
  X(low_8_stride_2, t < 8, 2 * t)                                 \
  X(low_16_stride_16, t < 16, 16 * t)                             \
  X(even_lanes, t % 2 == 0, t)                                    \
  X(every_eighth, t % 8 == 0, 2 * t)                              \
  X(lanes_0_and_16, t % 16 == 0, t)

#define KERNEL(bytes, name, active, element)            \
  extern "C" __global__ void bytes_##bytes##_##name() { \
    [[maybe_unused]] const unsigned t = threadIdx.x;    \
    if (active) through_shared<bytes>(element);         \
  }
#define DEFINE(...) KERNEL(8, __VA_ARGS__) KERNEL(16, __VA_ARGS__)
PATTERNS(DEFINE)
KERNEL(1, contiguous, true, t)
KERNEL(1, stride_32, true, 32 * t)

extern "C" {
__global__ void global_atomic(int* cells) {
  cells[64 + threadIdx.x] = atomicAdd(cells + threadIdx.x, 1);
}
__global__ void global_bytes(int* cells) {
  reinterpret_cast<char*>(cells + 64)[threadIdx.x] =
      reinterpret_cast<char*>(cells)[3 * threadIdx.x];
}
__global__ void global_wide_broadcast(int* cells) {
  reinterpret_cast<int4*>(cells + 64)[threadIdx.x] =
      reinterpret_cast<int4*>(cells)[threadIdx.x % 2];
}
__global__ void global_wide_repeated(int* cells) {
  reinterpret_cast<int2*>(cells + 64)[threadIdx.x] =
      reinterpret_cast<int2*>(cells)[threadIdx.x % 16];
}
__global__ void shared_atomic(int* cells) {
  __shared__ int counts[1024];
  counts[threadIdx.x] = 0;
  __syncwarp();
  atomicAdd(counts + threadIdx.x / 4, threadIdx.x);
  __syncwarp();
  cells[threadIdx.x] = counts[threadIdx.x];
}
}

int main() {
#define LAUNCH(name, ...)      \
  bytes_8_##name<<<1, 32>>>(); \
  bytes_16_##name<<<1, 32>>>();
  PATTERNS(LAUNCH)
  bytes_1_contiguous<<<1, 32>>>();
  bytes_1_stride_32<<<1, 32>>>();

  int* cells = nullptr;
  cudaMalloc(&cells, 4096);
  cudaMemset(cells, 0, 4096);
  for (auto kernel :
       {global_atomic, global_bytes, global_wide_broadcast, global_wide_repeated, shared_atomic}) {
    kernel<<<1, 32>>>(cells);
  }
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(cells);
}
