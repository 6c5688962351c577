// Prints its arguments, and a line from a kernel.
#include <cstdio>

__global__ void greet() { printf("from the device\n"); }

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) std::printf("[%s]\n", argv[i]);
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
