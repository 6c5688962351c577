// The ways to launch a kernel, its attributes, and occupancy. The device code is linked separately.
// Flags: -rdc=true
#include <cooperative_groups.h>

#include "show.h"

struct alignas(16) Wide {
  double value;
  char tag;
};

__managed__ double result;

__global__ void mix(char a, Wide b, short c) { result = a + b.value + b.tag + c + gridDim.x; }
static __global__ void __launch_bounds__(128) bounded() {}
__global__ void tiled(int* out) {
  __shared__ int tile[1000];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (out) *out = tile[999 - threadIdx.x];
}
__global__ void rotate(int* cells) {
  cells[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) result = cells[gridDim.x - 1];
}

template <class Kernel>
const char* stub(Kernel* kernel) {
  return reinterpret_cast<const char*>(kernel);
}

cudaError_t finish(cudaError_t status) { return status ? status : cudaDeviceSynchronize(); }

void launches() {
  char a = 1;
  Wide b = {20, 30};
  short c = 400;
  void* arguments[] = {&a, &b, &c};
  SHOW(finish(cudaLaunchKernel(stub(mix), 1, 1, arguments)));
  VALUE(result);
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributePriority;
  cudaLaunchConfig_t config = {2, 1, 0, nullptr, &attribute, 1};
  SHOW(finish(cudaLaunchKernelEx(&config, mix, a, b, c)));
  VALUE(result);
  SHOW(cudaLaunchKernel(static_cast<const void*>(nullptr), 1, 1, arguments, 0, nullptr));
  SHOW(cudaLaunchKernel(stub(bounded), 1, 128, nullptr));
  SHOW(cudaLaunchKernel(stub(bounded), 1, 129, nullptr));
  SHOW(cudaLaunchKernel(stub(bounded), 1, 0, nullptr));
  SHOW(cudaLaunchKernel(stub(bounded), 1u << 31, 1, nullptr));

  int* cells;
  cudaMalloc(&cells, 8 * sizeof(int));
  void* one[] = {&cells};
  SHOW(finish(cudaLaunchCooperativeKernel(stub(rotate), 8, 1, one)));
  VALUE(result);
  SHOW(cudaLaunchCooperativeKernel(stub(rotate), 100000, 1, one));
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  SHOW(finish(cudaLaunchKernelEx(&config, rotate, cells)));
  VALUE(result);
  SHOW(cudaLaunchKernel(stub(tiled), 1, 1, one, 48 * 1024 - 3999));
}

void attributes() {
  cudaFuncAttributes of;
  SHOW(cudaFuncGetAttributes(&of, tiled));
  VALUE(of.sharedSizeBytes);
  VALUE(of.maxDynamicSharedSizeBytes);
  VALUE(of.maxThreadsPerBlock);
  VALUE(of.preferredShmemCarveout);
  VALUE(of.ptxVersion);
  SHOW(cudaFuncGetAttributes(&of, bounded));
  VALUE(of.maxThreadsPerBlock);
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  SHOW(cudaFuncSetCacheConfig(tiled, cudaFuncCachePreferShared));
  cudaFuncGetAttributes(&of, tiled);
  VALUE(of.maxDynamicSharedSizeBytes);
  VALUE(of.preferredShmemCarveout);
  int* none = nullptr;
  void* one[] = {&none};
  SHOW(cudaLaunchKernel(stub(tiled), 1, 1, one, 101));
}

void occupancy() {
  int blocks = 0, grid = 0;
  for (int threads : {1, 32, 65, 96, 128, 700, 1024, 1025}) {
    const cudaError_t status =
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mix, threads, 0);
    std::printf("%d threads: status %d, %d blocks\n", threads, status, blocks);
  }
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mix, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 256, 0));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mix, 32, 49 * 1024));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &blocks, mix));
  VALUE(blocks);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &blocks, bounded));
  VALUE(blocks);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  launches();
  attributes();
  occupancy();
}
