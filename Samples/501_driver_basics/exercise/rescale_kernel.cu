// The module of exercise 501. The check loads it, and the answer launches its kernel.
extern "C" __global__ void rescale(float* out, const float* in, size_t n, float gain,
                                   float offset) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = gain * in[i] + offset;
}
