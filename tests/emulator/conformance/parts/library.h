// What separate.cu links against.
#pragma once

extern __constant__ int weights[4];

__device__ int mirrored(int x);
__global__ void library_kernel(int* out);

// Both files define it, and the linker keeps one.
template <class T>
__device__ __noinline__ T cube(T x) {
  return x * x * x;
}
