// Separate compilation: functions and variables of another file, linked by name.
// Flags: -rdc=true parts/library.cu
#include <cstdio>

#include "device_array.h"
#include "parts/library.h"

// The other file has a private function and a private variable of the same names.
static __device__ int offset = 1000;
static __device__ __noinline__ int adjust(int x) { return x + offset; }

__global__ void use_library(int* out) {
  const int t = static_cast<int>(threadIdx.x);
  out[t] = adjust(mirrored(t)) + cube(t) + weights[t % 4];
}

int main() {
  const int fresh[4] = {10, 20, 30, 40};
  show_each_thread("as initialised", use_library, 1, 64);
  cudaMemcpyToSymbol(weights, fresh, sizeof fresh);
  show_each_thread("after a copy", use_library, 1, 64);
  show_each_thread("the library's own kernel", library_kernel, 1, 64);
}
