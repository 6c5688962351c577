// Expect: no thread updated element 256 of 1000; the grid has 256 threads

__global__ void saxpy(size_t n, float a, const float* x, size_t x_step, float* y) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i * x_step] + y[i];
}
