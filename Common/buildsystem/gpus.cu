// Lists the GPUs that this toolkit's programs can see, as "90 NVIDIA H100", or says why there is
// none and exits 1. Compiling it is also the trial of the toolkit and the host compiler.

#include <cuda_runtime.h>

#include <cstdio>

static int explain(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (status == cudaErrorInsufficientDriver && driver == 0) {
    std::puts("there is no NVIDIA driver");
  } else if (status == cudaErrorInsufficientDriver) {
    std::printf("the driver supports CUDA %d.%d, too old for this CUDA %d.%d toolkit\n",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                CUDART_VERSION % 1000 / 10);
  } else if (status == cudaErrorNoDevice) {
    std::puts("the driver finds no GPU");
  } else {
    std::printf("the driver answers %s (%s)\n", cudaGetErrorName(status),
                cudaGetErrorString(status));
  }
  return 1;
}

int main() {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return explain(status);
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp gpu{};
    status = cudaGetDeviceProperties(&gpu, device);
    if (status != cudaSuccess) return explain(status);
    std::printf("%d%d %s\n", gpu.major, gpu.minor, gpu.name);
  }
  return 0;
}
