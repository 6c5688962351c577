// Step 2: the two instructions beneath WMMA. Their layouts are documented, so a thread knows which
// sums it holds, and chooses the address of every row that is loaded.
#pragma once

#include <cstdint>

#include "helper.h"
#include "tiles.cuh"

// A thread's share of a 16 x 16 patch: two neighbours from each 8 x 8 quarter, at row lane / 4 and
// column lane % 4 * 2. The quarters are upper left, lower left, upper right and lower right.
using Operand = uint32_t[4];  // two bf16 in each register
using PatchSums = float2[4];
using Sums = PatchSums[kPatchesDown][kPatchesAcross];

// Each lane names one row of one quarter; ldmatrix reads all 32 and deals the values out.
__device__ inline void load_patch(Operand& patch, uint32_t chunk) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(patch[0]), "=r"(patch[1]), "=r"(patch[2]), "=r"(patch[3])
               : "r"(chunk)
               : "memory");
}

// mma.sync wants neighbours along k. In B those lie in a column, so transpose each quarter.
__device__ inline void load_transposed_patch(Operand& patch, uint32_t chunk) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(patch[0]), "=r"(patch[1]), "=r"(patch[2]), "=r"(patch[3])
               : "r"(chunk)
               : "memory");
}

// sums += a b, for half of a patch, which is all that one mma.sync does: 16 x 8 x 16. The left half
// starts at quarter 0, and the right at quarter 2.
__device__ inline void multiply_half(PatchSums& sums, const Operand& a, const Operand& b, int q) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[q].x), "+f"(sums[q].y), "+f"(sums[q + 1].x), "+f"(sums[q + 1].y)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[q]), "r"(b[q + 1]));
}

// What a warp needs to advance one slice, 16 along k: a column of patches of A and a row of B's.
struct Fragments {
  Operand a[kPatchesDown];
  Operand b[kPatchesAcross];
};

template <class Tile>
__device__ uint32_t address_in(const Tile& tile, int row, int column) {
  return shared_address(&tile) + 2 * tile.offset(row, column);
}

// Every layout repeats after eight rows, so a step of whole patches down a tile is a constant.
template <class Tile>
__device__ uint32_t bytes_down(const Tile& tile, int rows) {
  return 2 * tile.offset(rows, 0);
}

template <class AnyStage>
__device__ void load_fragments(Fragments& fragments, const AnyStage& stage, int slice) {
  const Corner warp = warp_corner();
  const int row = lane_in_warp() % kPatch;
  const int column = lane_in_warp() / kPatch * kChunk;
  const uint32_t a = address_in(stage.a, warp.row + row, slice + column);
#pragma unroll
  for (int i = 0; i < kPatchesDown; ++i) {
    load_patch(fragments.a[i], a + bytes_down(stage.a, i * kPatch));
  }
#pragma unroll
  for (int j = 0; j < kPatchesAcross; ++j) {
    const uint32_t b = address_in(stage.b, row, warp.column + j * kPatch + column);
    load_transposed_patch(fragments.b[j], b + bytes_down(stage.b, slice));
  }
}

// Down one column of halves and up the next, so that every mma.sync shares an operand with the one
// before it, and has fewer registers to fetch.
__device__ inline void multiply_fragments(Sums& sums, const Fragments& fragments) {
#pragma unroll
  for (int j = 0; j < kPatchesAcross; ++j) {
#pragma unroll
    for (int i = 0; i < kPatchesDown; ++i) {
      multiply_half(sums[i][j], fragments.a[i], fragments.b[j], 0);
    }
#pragma unroll
    for (int i = kPatchesDown - 1; i >= 0; --i) {
      multiply_half(sums[i][j], fragments.a[i], fragments.b[j], 2);
    }
  }
}

template <class AnyStage>
__device__ void multiply_stage(Sums& sums, const AnyStage& stage) {
#pragma unroll
  for (int slice = 0; slice < kTileDepth; slice += kPatch) {
    Fragments fragments;
    load_fragments(fragments, stage, slice);
    multiply_fragments(sums, fragments);
  }
}

// This thread's two sums in the 8 x 8 quarter that is i down and j across in the warp's part.
__device__ inline __nv_bfloat162 rounded_pair(const Sums& sums, int i, int j) {
  return __float22bfloat162_rn(sums[i / 2][j / 2][j % 2 * 2 + i % 2]);
}

// Writes the sums straight from registers to C.
__device__ inline void store_sums(const Problem& p, const Sums& sums) {
  const int top = block_corner().row + warp_corner().row + lane_in_warp() / 4;
  const int left = block_corner().column + warp_corner().column + lane_in_warp() % 4 * 2;
#pragma unroll
  for (int i = 0; i < 2 * kPatchesDown; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * kPatchesAcross; ++j) {
      const int row = top + 8 * i;
      const int column = left + 8 * j;
      if (row >= p.m || column >= p.n) continue;
      *reinterpret_cast<__nv_bfloat162*>(&p.c[static_cast<size_t>(row) * p.n + column]) =
          rounded_pair(sums, i, j);
    }
  }
}

template <template <int, int> class Tile>
__global__ void __launch_bounds__(kThreads, kBlocksAtOnce) matmul_mma(Problem p) {
  __shared__ Stage<Tile> stage;
  Sums sums = {};
  for (int depth = 0; depth < p.k; depth += kTileDepth) {
    copy_stage(stage, p, block_corner(), depth, CopyNow{});
    __syncthreads();
    multiply_stage(sums, stage);
    __syncthreads();
  }
  store_sums(p, sums);
}

inline void launch_mma(const Problem& p) {
  matmul_mma<PaddedTile><<<grid_of_tiles(p), kThreads>>>(p);
  CHECK(cudaGetLastError());
}
