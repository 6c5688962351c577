// Step 6: straight from the sums, a warp's store touches half a sector in each of eight rows. A
// detour through shared memory lets it write whole rows, 16 bytes a thread.
#pragma once

#include "helper.h"
#include "step5_fragments_ahead.cuh"

template <int kRows>
using ResultTile = SwizzledTile<kRows, kTileColumns>;

template <int kRows>
__device__ void lay_out_sums(ResultTile<kRows>& tile, const Sums& sums) {
  const int top = warp_corner().row + lane_in_warp() / 4;
  const int left = warp_corner().column + lane_in_warp() % 4 * 2;
#pragma unroll
  for (int i = 0; i < 2 * kPatchesDown; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * kPatchesAcross; ++j) {
      bf16* to = &tile.values[tile.offset(top + 8 * i, left + 8 * j)];
      *reinterpret_cast<__nv_bfloat162*>(to) = rounded_pair(sums, i, j);
    }
  }
}

template <int kRows>
__device__ void store_tile(const Problem& p, Corner block, const ResultTile<kRows>& tile) {
  constexpr int kChunksAcross = kTileColumns / kChunk;
  const int thread = static_cast<int>(threadIdx.x);
  const int column = thread % kChunksAcross * kChunk;
#pragma unroll
  for (int pass = 0; pass < kRows; pass += kThreadsFor<kRows> / kChunksAcross) {
    const int row = pass + thread / kChunksAcross;
    if (block.row + row >= p.m || block.column + column >= p.n) continue;
    const size_t at = static_cast<size_t>(block.row + row) * p.n + block.column + column;
    *reinterpret_cast<uint4*>(&p.c[at]) =
        *reinterpret_cast<const uint4*>(&tile.values[tile.offset(row, column)]);
  }
}

template <int kRows>
__device__ void compute_tile(const Problem& p, Corner block) {
  Sums sums = {};
  multiply_pipelined<kRows>(sums, p, block);
  // That ended with every copy landed and a barrier, so the ring's memory is free.
  static_assert(sizeof(ResultTile<kRows>) <= sizeof(Ring<kRows>));
  auto& tile = shared_memory<ResultTile<kRows>>();
  lay_out_sums(tile, sums);
  __syncthreads();
  store_tile(p, block, tile);
}

__global__ void __launch_bounds__(kThreads, kBlocksAtOnce) matmul_wide_stores(Problem p) {
  compute_tile<kTileRows>(p, block_corner());
}

inline void launch_wide_stores(const Problem& p) { launch_with_ring(matmul_wide_stores, p); }
