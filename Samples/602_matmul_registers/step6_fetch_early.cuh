// Step 6: fetch a whole turn ahead. To save registers, the compiler moves step 4's loads down
// towards their use, where they have too little time to arrive. These are used only in the next
// turn.
#pragma once

#include "helper.h"
#include "step3_warp_tiles.cuh"

using LargeShare = WarpShare<16, 8>;

template <bool kAligned>
__global__ void __launch_bounds__(LargeShare::kThreads, 2) matmul_fetch_early(Problem p) {
  __shared__ Stage stages[2];
  Courier<LargeShare::kThreads, kAligned> courier(p);
  const auto refill = [&](Stage& stage) {
    courier.deliver(stage);
    courier.fetch();  // as soon as its registers are free
    __syncthreads();
  };
  courier.fetch();
  refill(stages[0]);
  Fragments<LargeShare> fragments[2];
  load_fragments(fragments[0], stages[0], 0);

  Sums<LargeShare> sums = {};
  int current = 0;
  for (int depth = 0; depth < p.k; depth += kTileDepth) {
#pragma unroll
    for (int slice = 0; slice < kTileDepth; ++slice) {
      if (slice == kTileDepth - 1) {
        current ^= 1;
        refill(stages[current]);
      }
      load_fragments(fragments[(slice + 1) % 2], stages[current], (slice + 1) % kTileDepth);
      multiply(sums, fragments[slice % 2]);
    }
  }
  store_sums<LargeShare>(p, sums);
}

inline void launch_fetch_early(const Problem& p) {
  const auto kernel = rows_aligned(p) ? matmul_fetch_early<true> : matmul_fetch_early<false>;
  kernel<<<grid_of_tiles(p), LargeShare::kThreads>>>(p);
  CHECK(cudaGetLastError());
}
