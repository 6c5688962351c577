// Expect: what does the maximum start from

#include <cfloat>

#include "helper.h"

constexpr unsigned kThreads = 256;
constexpr unsigned kMostBlocks = 512;

__global__ void block_maxima(const float* in, size_t n, float* out) {
  float largest = FLT_MIN;
  const size_t stride = size_t{gridDim.x} * kThreads;
  for (size_t i = size_t{blockIdx.x} * kThreads + threadIdx.x; i < n; i += stride) {
    largest = fmaxf(largest, in[i]);
  }

  __shared__ float values[kThreads];
  const unsigned t = threadIdx.x;
  values[t] = largest;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) values[t] = fmaxf(values[t], values[t + half]);
  }
  if (t == 0) out[blockIdx.x] = values[0];
}

void find_maximum(const float* in, size_t n, float* maximum) {
  const size_t tiles = (n + kThreads - 1) / kThreads;
  const auto blocks = static_cast<unsigned>(std::min<size_t>(tiles, kMostBlocks));
  float* d_maxima = nullptr;
  CHECK(cudaMalloc(&d_maxima, blocks * sizeof(float)));
  block_maxima<<<blocks, kThreads>>>(in, n, d_maxima);
  CHECK(cudaGetLastError());
  block_maxima<<<1, kThreads>>>(d_maxima, blocks, maximum);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaFree(d_maxima));
}
