// Step 5: the copy engine writes C too. A warp drops its results in shared memory and goes back to
// multiplying.
#pragma once

#include <cstring>

#include "helper.h"
#include "step4_persistent.cuh"

// The ring leaves room for two boxes a warp: it fills one while the engine empties the other.
using Outbox = Box<kWarpRows>[2];

struct Workspace {
  Ring ring;
  Outbox outboxes[kConsumerWarps];
};

// The sums in bf16, two to a register.
using Results = uint32_t[kSumsPerThread / 2];

__device__ inline void round_sums(Results& results, const Sums& sums) {
#pragma unroll
  for (int i = 0; i < kSumsPerThread; i += 2) {
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(sums[i], sums[i + 1]);
    memcpy(&results[i / 2], &pair, sizeof pair);
  }
}

// stmatrix is ldmatrix backwards: a lane gives its four pairs of a 16 x 16 patch, and one address.
__device__ inline void store_patch(bf16* chunk, const uint32_t* pairs) {
  const uint32_t address = shared_address(chunk);
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address),
               "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
               : "memory");
}

// Sends one box of the warp's rows, from column `left` of the tile.
__device__ inline void send_box(Workspace& shared, const Maps& maps, Corner tile,
                                const Results& results, int left) {
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
  Box<kWarpRows>& box = shared.outboxes[warp][left / kBoxColumns % 2];
  if (lane == 0) wait_for_stores<1>();  // the store before last used this box
  __syncwarp();
#pragma unroll
  for (int column = 0; column < kBoxColumns; column += 16) {
    store_patch(box.chunk(lane % 16, column + lane / 16 * kChunk), &results[(left + column) / 4]);
  }
  publish_to_async_units();
  __syncwarp();
  if (lane == 0) start_store(box, maps.c, tile.row + warp * kWarpRows, tile.column + left);
}

__device__ inline void send_sums(Workspace& shared, const Maps& maps, Corner tile,
                                 const Sums& sums) {
  Results results;
  round_sums(results, sums);
#pragma unroll
  for (int left = 0; left < kTileColumns; left += kBoxColumns) {
    send_box(shared, maps, tile, results, left);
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
  const unsigned blocks = persistent_grid(schedule, multiprocessors());
  allow_shared_memory(matmul_async_store, sizeof(Workspace));
  matmul_async_store<<<blocks, kBlockThreads, sizeof(Workspace)>>>(map_problem(p), schedule, p.k);
  CHECK(cudaGetLastError());
}
