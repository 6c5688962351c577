// Step 6: straight from the sums, a warp's store touches half a sector in each of eight rows. A
// detour through shared memory lets it write whole rows, 16 bytes a thread. Each warp has a strip
// of its own for that, so none waits for another.
#pragma once

#include "helper.h"
#include "step5_fragments_ahead.cuh"

// One row of a warp's patches.
using Strip = SwizzledTile<kPatch, kWarpColumns>;

__device__ inline void lay_out_sums(Strip& strip, const Sums& sums, int patch_row) {
  const int lane = lane_in_warp();
#pragma unroll
  for (int i = 0; i < 2; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * kPatchesAcross; ++j) {
      bf16* chunk = &strip.values[strip.offset(8 * i, 0) + strip.offset(lane / 4, 8 * j)];
      reinterpret_cast<__nv_bfloat162*>(chunk)[lane % 4] = rounded_pair(sums, 2 * patch_row + i, j);
    }
  }
}

__device__ inline void store_strip(const Problem& p, Corner corner, const Strip& strip) {
  constexpr int kChunksAcross = kWarpColumns / kChunk;
  const int column = lane_in_warp() % kChunksAcross * kChunk;
#pragma unroll
  for (int pass = 0; pass < kPatch; pass += 32 / kChunksAcross) {
    const int row = pass + lane_in_warp() / kChunksAcross;
    const uint4 chunk = *reinterpret_cast<const uint4*>(&strip.values[strip.offset(row, column)]);
    const size_t at = static_cast<size_t>(corner.row + row) * p.n + corner.column + column;
    if (corner.row + row < p.m && corner.column + column < p.n) {
      *reinterpret_cast<uint4*>(&p.c[at]) = chunk;
    }
  }
}

template <int kRows>
__device__ void compute_tile(const Problem& p, Corner block) {
  Sums sums = {};
  multiply_pipelined<kRows>(sums, p, block);
  // That ended with every copy landed and a barrier, so the ring's memory is free.
  Strip& strip = shared_memory<Strip[kThreadsFor<kRows> / 32]>()[threadIdx.x / 32];
  const Corner warp = warp_corner();
#pragma unroll
  for (int i = 0; i < kPatchesDown; ++i) {
    lay_out_sums(strip, sums, i);
    __syncwarp();
    store_strip(p, {block.row + warp.row + i * kPatch, block.column + warp.column}, strip);
    __syncwarp();
  }
}

__global__ void __launch_bounds__(kThreads, kBlocksAtOnce) matmul_wide_stores(Problem p) {
  compute_tile<kTileRows>(p, block_corner());
}

inline void launch_wide_stores(const Problem& p) { launch_with_ring(matmul_wide_stores, p); }
