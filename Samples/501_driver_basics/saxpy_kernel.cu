// The module that driver_basics.cpp loads. extern "C" keeps the kernel's name as it is written.
extern "C" __global__ void saxpy(size_t n, float a, const float* x, float* y) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
