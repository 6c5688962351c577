// Oblong tiles, loaded in a flat loop and stored transposed. Each thread computes two elements.

constexpr int kSide = 16;
constexpr int kDepth = 8;

static __global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[kDepth][kSide];
  __shared__ float right[kDepth][kSide];
  const int t = threadIdx.x;
  const int top = blockIdx.x * kSide;
  const int side = blockIdx.y * kSide;
  float sums[2] = {};
  for (int from = 0; from < k; from += kDepth) {
    const int line = t / kDepth;
    const int at = from + t % kDepth;
    __syncthreads();
    if (at < k) {
      left[t % kDepth][line] = a[min(top + line, m - 1) * k + at];
      right[t % kDepth][line] = b[min(side + line, n - 1) * k + at];
    }
    __syncthreads();
    for (int i = min(kDepth, k - from) - 1; i >= 0; --i) {
      for (int r = 0; r < 2; ++r) sums[r] += left[i][t / kSide * 2 + r] * right[i][t % kSide];
    }
  }
  for (int r = 0; r < 2; ++r) {
    const int row = top + t / kSide * 2 + r;
    if (row < m && side + t % kSide < n) c[row * n + side + t % kSide] = sums[r];
  }
}

void multiply_transposed(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((m - 1) / kSide + 1, (n - 1) / kSide + 1);
  product<<<grid, kSide * kDepth>>>(a, b, c, m, n, k);
}
