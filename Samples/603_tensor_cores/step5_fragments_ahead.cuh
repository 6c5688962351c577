// Step 5: the same trick one level down. A warp loads the next slice's fragments while it
// multiplies this one's, even across the barrier, so it never comes out of a wait with nothing to
// do.
#pragma once

#include "helper.h"
#include "step4_async_copy.cuh"

template <int kRows>
__device__ void multiply_pipelined(Sums& sums, const Problem& p, Corner block) {
  constexpr int kSlices = kTileDepth / kPatch;
  static_assert(kSlices % 2 == 0, "every stage must start with the same set of fragments");
  auto& ring = shared_memory<Ring<kRows>>();
  for (int slot = 0; slot < kStages - 1; ++slot)
    start_stage(ring[slot], p, block, slot * kTileDepth);
  wait_for_stages<kStages - 2>();
  Fragments fragments[2];
  load_fragments(fragments[0], ring[0], 0);

  int reading = 0;
  int writing = kStages - 1;
  for (int depth = 0; depth < p.k; depth += kTileDepth) {
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      if (slice == kSlices - 1) {  // the last slice is in registers: move on to the next stage
        wait_for_stages<kStages - 2>();
        writing = reading;
        reading = next_slot(reading);
      }
      load_fragments(fragments[(slice + 1) % 2], ring[reading], (slice + 1) % kSlices * kPatch);
      if (slice == 0) start_stage(ring[writing], p, block, depth + (kStages - 1) * kTileDepth);
      multiply_fragments(sums, fragments[slice % 2]);
    }
  }
  wait_for_stages<0>();
}

__global__ void __launch_bounds__(kThreads, kBlocksAtOnce) matmul_fragments_ahead(Problem p) {
  Sums sums = {};
  multiply_pipelined<kTileRows>(sums, p, block_corner());
  store_sums(p, sums);
}

inline void launch_fragments_ahead(const Problem& p) {
  launch_with_ring(matmul_fragments_ahead, p);
}
