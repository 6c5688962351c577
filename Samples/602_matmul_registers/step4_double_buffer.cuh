// Step 4: load early and use late. The next stage is on its way from global memory, and the next
// fragments from shared memory, while the present ones are multiplied.
#pragma once

#include "helper.h"
#include "step3_warp_tiles.cuh"

template <class Share, bool kAligned>
__global__ void __launch_bounds__(Share::kThreads, 2) matmul_double_buffer(Problem p) {
  __shared__ Stage stages[2];
  Courier<Share::kThreads, kAligned> courier(p);
  courier.fetch();
  courier.deliver(stages[0]);
  __syncthreads();
  Fragments<Share> fragments[2];
  load_fragments(fragments[0], stages[0], 0);

  Sums<Share> sums = {};
  int current = 0;
  for (int depth = 0; depth < p.k; depth += kTileDepth) {
    courier.fetch();  // past the end of k this reads nothing
#pragma unroll
    for (int slice = 0; slice < kTileDepth; ++slice) {
      if (slice == kTileDepth - 1) {  // the last slice is in registers: change stages
        // One barrier a turn is enough: all reads of the other stage came before the last barrier.
        current ^= 1;
        courier.deliver(stages[current]);
        __syncthreads();
      }
      load_fragments(fragments[(slice + 1) % 2], stages[current], (slice + 1) % kTileDepth);
      multiply(sums, fragments[slice % 2]);
    }
  }
  store_sums<Share>(p, sums);
}

template <class Share>
void launch_double_buffer_with(const Problem& p) {
  const auto kernel =
      rows_aligned(p) ? matmul_double_buffer<Share, true> : matmul_double_buffer<Share, false>;
  kernel<<<grid_of_tiles(p), Share::kThreads>>>(p);
  CHECK(cudaGetLastError());
}

inline void launch_double_buffer(const Problem& p) {
  launch_double_buffer_with<WarpShare<8, 8>>(p);
}
