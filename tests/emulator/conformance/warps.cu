// Warp-level exchange, divergence, barriers after early exits, and a lock taken inside one warp.
#include <cstdio>

constexpr unsigned kAll = 0xffffffffu;
constexpr int kThreads = 40;  // one full warp and a partial one

__global__ void shuffles(int* out) {
  int t = threadIdx.x;
  if (t >= 32) return;
  out[t] = __shfl_sync(kAll, t, 3, 8) + 100 * __shfl_up_sync(kAll, t, 2, 16) +
           10000 * __shfl_down_sync(kAll, t, 5) + 1000000 * __shfl_xor_sync(kAll, t, 9);
}
__global__ void votes(int* out) {
  int t = threadIdx.x;
  unsigned present = t < 32 ? kAll : 0xffu;
  unsigned thirds = __ballot_sync(present, t % 3 == 0);
  out[t] = t % 3 == 0 ? __popc(thirds) + 100 * __any_sync(thirds, t == 33)
                      : __all_sync(present & ~thirds, t < 32);
}
__global__ void matches(int* out) {
  int t = threadIdx.x;
  if (t < 32) out[t] = __match_any_sync(kAll, t % 5) & 0xffff;
}
__global__ void uneven_loops(int* out) {
  int steps = 0;
  for (unsigned n = threadIdx.x + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  out[threadIdx.x] = steps + 1000 * __syncthreads_count(steps > 20);
}
__global__ void barrier_after_exit(int* out) {
  __shared__ int cell[kThreads];
  int t = threadIdx.x;
  if (t >= 36) return;
  cell[t] = t * t;
  __syncthreads();
  out[t] = cell[35 - t];
}
__global__ void lock_in_a_warp(int* out) {
  while (atomicCAS(&out[0], -1, 0) != -1) {
  }
  __threadfence();
  volatile int* total = &out[1];
  *total = *total + threadIdx.x;
  __threadfence();
  atomicExch(&out[0], -1);
}

void show(const char* title, void (*kernel)(int*)) {
  int host[kThreads], *device;
  cudaMalloc(&device, sizeof host);
  cudaMemset(device, 0xff, sizeof host);
  kernel<<<1, kThreads>>>(device);
  std::printf("%s, %s:", title,
              cudaGetErrorName(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost)));
  for (int value : host) std::printf(" %d", value);
  std::printf("\n");
  cudaFree(device);
}

int main() {
  show("shuffles", shuffles);
  show("votes", votes);
  show("matches", matches);
  show("uneven loops", uneven_loops);
  show("barrier after exit", barrier_after_exit);
  show("lock in a warp", lock_in_a_warp);
}
