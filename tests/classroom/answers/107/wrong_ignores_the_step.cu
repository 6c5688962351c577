// Expect: y: element 1 is

__global__ void saxpy(size_t n, float a, const float* x, size_t x_step, float* y) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    y[i] = a * x[i] + y[i];
  }
}
