// Step 5: the copy engine writes C too. A warp drops its results in shared memory and goes back to
// multiplying.
#pragma once

#include <algorithm>
#include <cstring>

#include "helper.h"
#include "step4_persistent.cuh"

// The ring leaves room for two boxes a warp: it fills one while the engine empties the other.
using Outbox = Box<kWarpRows>[2];

struct Workspace {
  Ring ring;
  Outbox outboxes[kConsumerWarps];
};

__device__ inline uint32_t round_pair(const float* sums) {
  const __nv_bfloat162 pair = __floats2bfloat162_rn(sums[0], sums[1]);
  uint32_t bits = 0;
  memcpy(&bits, &pair, sizeof bits);
  return bits;
}

// stmatrix is ldmatrix backwards. Each lane gives 8 sums of a 16 x 16 patch and one chunk's
// address.
__device__ inline void store_patch(bf16* chunk, const float* sums) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                   shared_address(chunk)),
               "r"(round_pair(sums)), "r"(round_pair(sums + 2)), "r"(round_pair(sums + 4)),
               "r"(round_pair(sums + 6))
               : "memory");
}

__device__ inline void send_sums(Workspace& shared, const Maps& maps, Corner tile,
                                 const Sums& sums) {
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
  for (int left = 0; left < kTileColumns; left += kBoxColumns) {
    Box<kWarpRows>& box = shared.outboxes[warp][left / kBoxColumns % 2];
    if (lane == 0) wait_for_stores<1>();  // the store before last used this box
    __syncwarp();
#pragma unroll
    for (int column = 0; column < kBoxColumns; column += 16) {
      store_patch(box.chunk(lane % 16, column + lane / 16 * kChunk), &sums[(left + column) / 2]);
    }
    publish_to_async_units();
    __syncwarp();
    if (lane == 0) start_store(box, maps.c, tile.row + warp * kWarpRows, tile.column + left);
  }
}

__global__ void __launch_bounds__(kBlockThreads)
    matmul_async_store(const __grid_constant__ Maps maps, Schedule schedule, int k) {
  auto& shared = shared_memory<Workspace>();
  if (threadIdx.x == 0) shared.ring.init(kConsumerWarps);
  __syncthreads();

  unsigned turn = 0;
  if (threadIdx.x == kProducerThread) {
    for (unsigned tile = blockIdx.x; tile < schedule.tiles(); tile += gridDim.x) {
      produce_tile(shared.ring, turn, maps, schedule.corner(tile), k);
    }
  } else if (threadIdx.x < kConsumerThreads) {
    for (unsigned tile = blockIdx.x; tile < schedule.tiles(); tile += gridDim.x) {
      const Corner corner = schedule.corner(tile);
      Sums sums = {};
      consume_tile(shared.ring, turn, sums, k);
      send_sums(shared, maps, corner, sums);
    }
    wait_for_stores<0>();  // shared memory goes when the block does
  }
}

inline void launch_async_store(const Problem& p) {
  const Schedule schedule(p, kTileRows);
  const unsigned blocks = std::min(schedule.tiles(), multiprocessors());
  allow_shared_memory(matmul_async_store, sizeof(Workspace));
  matmul_async_store<<<blocks, kBlockThreads, sizeof(Workspace)>>>(map_problem(p), schedule, p.k);
  CHECK(cudaGetLastError());
}
