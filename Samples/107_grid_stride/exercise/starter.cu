// Exercise 107: y[i] = a * x[i * x_step] + y[i], on any grid. README.md has the task.
//
// Check: make check EXERCISE=107

// The check launches this kernel, so keep its name and parameters.
__global__ void saxpy(size_t n, float a, const float* x, size_t x_step, float* y) {
  // TODO: the grid may have fewer threads than there are elements, and x_step may not be 1.
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
