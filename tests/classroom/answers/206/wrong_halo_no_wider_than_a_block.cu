// Expect: uninitialized: read of element

#include "helper.h"

constexpr int kThreads = 256;
constexpr int kMaxRadius = 300;

__global__ void sum_windows(const int* in, int* out, int n, int radius) {
  __shared__ int tile[kThreads + 2 * kMaxRadius];
  const int first = static_cast<int>(blockIdx.x) * kThreads;
  const int thread = static_cast<int>(threadIdx.x);

  for (int t = thread; t < min(kThreads + 2 * radius, 2 * kThreads); t += kThreads) {
    const int j = first - radius + t;
    tile[t] = j >= 0 && j < n ? in[j] : 0;
  }
  __syncthreads();

  if (first + thread >= n) return;
  int sum = 0;
  for (int k = 0; k <= 2 * radius; ++k) sum += tile[thread + k];
  out[first + thread] = sum;
}

void moving_sum(const int* in, int* out, int n, int radius) {
  sum_windows<<<(n + kThreads - 1) / kThreads, kThreads>>>(in, out, n, radius);
  CHECK(cudaGetLastError());
}
