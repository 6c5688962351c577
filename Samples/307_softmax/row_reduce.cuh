// What every step needs: one value from each thread of a block, combined and given back to all.
#pragma once

#include <cfloat>

// The maximum starts from the lowest finite float. From -infinity, a masked element would give
// -infinity - -infinity, which is NaN.
struct Max {
  static constexpr float kIdentity = -FLT_MAX;
  __device__ static float of(float a, float b) { return fmaxf(a, b); }
};

struct Sum {
  static constexpr float kIdentity = 0;
  __device__ static float of(float a, float b) { return a + b; }
};

// Lanes swap values, where 304_reduction passed them down, so every lane ends with the result.
template <class Operation>
__device__ float warp_reduce(float value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value = Operation::of(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  return value;
}

// The block must be made of whole warps. Each Operation has its own shared array, so a kernel may
// call this once for each with no barrier between.
template <class Operation>
__device__ float block_reduce(float value) {
  __shared__ float of_warps[32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_reduce<Operation>(value);
  if (lane == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_reduce<Operation>(lane < blockDim.x / 32 ? of_warps[lane] : Operation::kIdentity);
}
