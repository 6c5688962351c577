// Step 7: blocks start roughly in order, so those that run together cover a long, thin strip of C
// and read all of B between them. Renumbered, they cover a square, and share more in the L2 cache.
#pragma once

#include "step6_wide_stores.cuh"

// Numbers the tiles down the columns of one band of rows, then of the next.
template <int kRows>
__device__ Corner corner_in_band() {
  constexpr unsigned kBandHeight = 2048 / kRows;
  const unsigned top = blockIdx.y / kBandHeight * kBandHeight;
  const unsigned in_band = blockIdx.y % kBandHeight * gridDim.x + blockIdx.x;
  const unsigned height = min(kBandHeight, gridDim.y - top);  // the last band may be lower
  return {static_cast<int>((top + in_band % height) * kRows),
          static_cast<int>(in_band / height * kTileColumns)};
}

template <int kRows>
__global__ void __launch_bounds__(kThreadsFor<kRows>, kResidentThreads / kThreadsFor<kRows>)
    matmul_bands(Problem p) {
  compute_tile<kRows>(p, corner_in_band<kRows>());
}

inline void launch_bands(const Problem& p) { launch_with_ring(matmul_bands<kTileRows>, p); }
