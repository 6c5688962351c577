// Step 1: the WMMA API. The 32 threads of a warp hold a 16 x 16 patch between them, as a fragment,
// and load, multiply and store it together.
#pragma once

#include <mma.h>

#include "helper.h"
#include "tiles.cuh"

namespace wmma = nvcuda::wmma;

using PatchOfA = wmma::fragment<wmma::matrix_a, kPatch, kPatch, kPatch, bf16, wmma::row_major>;
using PatchOfB = wmma::fragment<wmma::matrix_b, kPatch, kPatch, kPatch, bf16, wmma::row_major>;
using PatchOfSums = wmma::fragment<wmma::accumulator, kPatch, kPatch, kPatch, float>;

// WMMA does not say which thread holds which sum. To round them and to stop at the edges of C, the
// warp must first lay them out in shared memory.
__device__ inline void store_patch(const Problem& p, Corner corner, const PatchOfSums& sums) {
  __shared__ __align__(32) float scratch[kThreads / 32][kPatch * kPatch];
  float* patch = scratch[threadIdx.x / 32];
  wmma::store_matrix_sync(patch, sums, kPatch, wmma::mem_row_major);
  __syncwarp();
  for (int i = lane_in_warp(); i < kPatch * kPatch; i += 32) {
    const int row = corner.row + i / kPatch;
    const int column = corner.column + i % kPatch;
    if (row >= p.m || column >= p.n) continue;
    p.c[static_cast<size_t>(row) * p.n + column] = __float2bfloat16_rn(patch[i]);
  }
  __syncwarp();
}

__global__ void __launch_bounds__(kThreads, kBlocksAtOnce) matmul_wmma(Problem p) {
  __shared__ Stage<PaddedTile> stage;
  const Corner warp = warp_corner();
  PatchOfSums sums[kPatchesDown][kPatchesAcross];
  for (auto& row : sums) {
    for (PatchOfSums& patch : row) wmma::fill_fragment(patch, 0);
  }

  for (int depth = 0; depth < p.k; depth += kTileDepth) {
    copy_stage(stage, p, block_corner(), depth, CopyNow{});
    __syncthreads();
    for (int slice = 0; slice < kTileDepth; slice += kPatch) {
      PatchOfA a[kPatchesDown];
      PatchOfB b[kPatchesAcross];
      for (int i = 0; i < kPatchesDown; ++i) {
        const int at = stage.a.offset(warp.row + i * kPatch, slice);
        wmma::load_matrix_sync(a[i], &stage.a.values[at], stage.a.kPitch);
      }
      for (int j = 0; j < kPatchesAcross; ++j) {
        const int at = stage.b.offset(slice, warp.column + j * kPatch);
        wmma::load_matrix_sync(b[j], &stage.b.values[at], stage.b.kPitch);
      }
      for (int i = 0; i < kPatchesDown; ++i) {
        for (int j = 0; j < kPatchesAcross; ++j) wmma::mma_sync(sums[i][j], a[i], b[j], sums[i][j]);
      }
    }
    __syncthreads();
  }

  const Corner block = block_corner();
#pragma unroll
  for (int i = 0; i < kPatchesDown; ++i) {
#pragma unroll
    for (int j = 0; j < kPatchesAcross; ++j) {
      store_patch(p, {block.row + warp.row + i * kPatch, block.column + warp.column + j * kPatch},
                  sums[i][j]);
    }
  }
}

inline void launch_wmma(const Problem& p) {
  matmul_wmma<<<grid_of_tiles(p), kThreads>>>(p);
  CHECK(cudaGetLastError());
}
