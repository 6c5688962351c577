// Small blocks and a dynamic tile that holds only what exists, with each window cut to fit.

static __global__ void windows(const int* in, int* out, int n, int radius) {
  extern __shared__ int held[];
  const int start = blockIdx.x * 32;
  const int low = max(start - radius, 0);
  const int high = min(start + 32 + radius, n);
  for (int j = low + threadIdx.x; j < high; j += 32) held[j - low] = in[j];
  __syncthreads();
  const int i = start + threadIdx.x;
  if (i < n) {
    int total = 0;
    for (int j = max(i - radius, 0); j < min(i + radius + 1, n); ++j) total += held[j - low];
    out[i] = total;
  }
}

void moving_sum(const int* in, int* out, int n, int radius) {
  windows<<<(n + 31) / 32, 32, (32 + 2 * radius) * sizeof(int)>>>(in, out, n, radius);
}
