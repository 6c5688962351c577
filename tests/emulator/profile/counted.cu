// Kernels whose counts can be worked out by hand.
#include <cstdio>

__constant__ float table[32];

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) {               // <- guard
    y[i] = a * x[i] + y[i];  // <- arithmetic
  }
}

__global__ void look_up(float* y) {
  y[threadIdx.x] = table[threadIdx.x % 4];
  atomicAdd(y + 32, 1);
}

// One load instruction, whose lanes lie in two variables that begin in the same bank.
__global__ void two_arrays(float* y) {
  __shared__ float low[32];
  __shared__ float high[32];
  low[threadIdx.x] = high[threadIdx.x] = y[threadIdx.x];
  __syncwarp();
  y[threadIdx.x] = (threadIdx.x < 16 ? low : high)[threadIdx.x % 16];
}

int main() {
  float* cells = nullptr;
  cudaMalloc(&cells, 256 * sizeof(float));
  cudaMemset(cells, 0, 256 * sizeof(float));
  for (int i = 0; i < 2; ++i) saxpy<<<2, 64>>>(100, 2, cells, cells + 128);
  look_up<<<1, 32>>>(cells);
  two_arrays<<<1, 32>>>(cells);
  std::puts(cudaGetErrorName(cudaFree(cells)));
}
