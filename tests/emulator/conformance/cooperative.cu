// Cooperative groups, named barriers, and asynchronous copies with their barriers and pipelines.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cstdio>
#include <cuda/barrier>

#include "device_array.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 128;
__device__ __align__(16) int input[4 * kThreads];

__global__ void fill_input(int* out) {
  for (unsigned i = threadIdx.x; i < 4 * kThreads; i += kThreads)
    input[i] = static_cast<int>(i * i % 97);
  out[threadIdx.x] = input[threadIdx.x];
}

__global__ void tiles(int* out) {
  const cg::thread_block block = cg::this_thread_block();
  const auto eight = cg::tiled_partition<8>(block);
  const auto sixty_four = cg::tiled_partition<64>(block);
  const int x = input[threadIdx.x];
  out[threadIdx.x] = cg::reduce(eight, x, cg::greater<int>()) + 100 * cg::inclusive_scan(eight, x) +
                     100000 * eight.shfl_up(x, 1) + cg::reduce(sixty_four, x, cg::plus<int>());
}

__global__ void partitions(int* out) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const cg::coalesced_group same = cg::labeled_partition(warp, input[threadIdx.x] % 3);
  out[threadIdx.x] = static_cast<int>(same.size() + 100 * same.thread_rank()) +
                     10000 * cg::reduce(same, input[threadIdx.x], cg::plus<int>());
}

// The two halves of a warp reach different shuffle instructions, which still meet.
__global__ void meeting_apart(int* out) {
  const int x = input[threadIdx.x];
  if (threadIdx.x % 32 < 16) {
    out[threadIdx.x] = __shfl_xor_sync(~0U, x, 16);
  } else {
    out[threadIdx.x] = 1000 / (1 + __shfl_xor_sync(~0U, 2 * x, 17));
  }
}

// Two warps produce and two consume, through a named barrier.
__global__ void named_barriers(int* out) {
  __shared__ int cell[64];
  if (threadIdx.x < 64) {
    cell[threadIdx.x] = input[threadIdx.x];
    asm volatile("bar.arrive 1, 128;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 128;" ::: "memory");
    out[threadIdx.x] = cell[127 - threadIdx.x];
  }
  out[threadIdx.x] +=
      100 * __syncthreads_or(threadIdx.x == 70) + 1000 * __syncthreads_and(threadIdx.x != 70);
}

__global__ void pipeline(int* out) {
  __shared__ int4 stage[2][kThreads];
  const auto* const source = reinterpret_cast<const int4*>(input) + threadIdx.x;
  __pipeline_memcpy_async(&stage[0][threadIdx.x], source, 16);
  __pipeline_commit();
  __pipeline_memcpy_async(&stage[1][threadIdx.x], source, 16, 8);  // the last 8 bytes are zeros
  __pipeline_commit();
  __pipeline_wait_prior(1);
  const int first = stage[0][threadIdx.x].w;
  __pipeline_wait_prior(0);
  __syncthreads();
  const int4 other = stage[1][kThreads - 1 - threadIdx.x];
  out[threadIdx.x] = first + 100 * other.y + 10000 * other.z;
}

__global__ void barrier_object(int* out) {
  __shared__ int cell[kThreads];
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(Barrier) char storage[sizeof(Barrier)];
  auto& barrier = *reinterpret_cast<Barrier*>(storage);
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, kThreads);
  block.sync();
  int sum = 0;
  for (int start = 0; start < 4 * kThreads; start += kThreads) {
    cuda::memcpy_async(block, cell, input + start, sizeof cell, barrier);
    barrier.arrive_and_wait();
    sum = 3 * sum + cell[kThreads - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
  out[threadIdx.x] = sum;
}

__global__ void whole_grid(int* cells) {
  const cg::grid_group grid = cg::this_grid();
  const auto i = static_cast<int>(grid.thread_rank());
  int value = i;
  for (int round = 0; round < 3; ++round) {
    cells[i] = value;
    grid.sync();
    value += cells[(7 * i + round) % grid.size()];
    grid.sync();
  }
  cells[i] = value;
}

int main() {
  show_each_thread("input", fill_input, 1, kThreads);
  show_each_thread("tiles", tiles, 1, kThreads);
  show_each_thread("partitions", partitions, 1, kThreads);
  show_each_thread("meeting apart", meeting_apart, 1, kThreads);
  show_each_thread("named barriers", named_barriers, 1, kThreads);
  show_each_thread("pipeline", pipeline, 1, kThreads);
  show_each_thread("barrier object", barrier_object, 1, kThreads);

  const DeviceArray<int> cells(size_t{12} * kThreads);
  int* data = cells.data();
  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(whole_grid, 12, kThreads, arguments);
  std::printf("whole grid: %08x\n", digest(cells.read()));
}
