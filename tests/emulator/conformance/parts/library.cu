#include "library.h"

__constant__ int weights[4] = {1, 2, 3, 4};

static __device__ int offset = 7;
static __device__ __noinline__ int adjust(int x) { return x * offset; }

__device__ int mirrored(int x) {
  __shared__ int cell[64];
  cell[threadIdx.x] = adjust(x);
  __syncthreads();
  return cell[63 - threadIdx.x];
}

__global__ void library_kernel(int* out) {
  out[threadIdx.x] = cube(mirrored(weights[threadIdx.x % 4]));
}
