// A fixed grid that strides over the vectors, and no helper header.

static __global__ void times(int n, const float* x, const float* y, float* z) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    z[i] = y[i] * x[i];
  }
}

void vector_multiply(const float* a, const float* b, float* product, size_t n) {
  times<<<7, 96>>>(static_cast<int>(n), a, b, product);
  cudaDeviceSynchronize();
}
