// The module that the Driver API half of runtime_interop.cu loads.
extern "C" __global__ void negate(float* data, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}
