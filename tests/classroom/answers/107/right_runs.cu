// Each thread takes one unbroken run of elements: slow on a GPU, but right.

__global__ void saxpy(size_t n, float a, const float* x, size_t x_step, float* y) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  const size_t me = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (size_t i = n * me / threads; i < n * (me + 1) / threads; ++i) {
    y[i] += __fmul_rn(a, x[i * x_step]);
  }
}
