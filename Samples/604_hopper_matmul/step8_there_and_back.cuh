// Step 8: the terms of a sum may come in any order. Every other tile runs through k backwards, and
// so starts on what the last one read last, which is still in the L2 cache.
#pragma once

#include "step7_overlapped_store.cuh"

struct ThereAndBackProducer {
  __device__ static void run(Ring& ring, const Maps& maps, const Schedule& schedule, int k) {
    const int last = (tiles_over(k, kTileDepth) - 1) * kTileDepth;
    unsigned turn = 0;
    bool backwards = false;
    for (unsigned tile = cluster_index(); tile < schedule.tiles(); tile += cluster_count()) {
      const Corner corner = own_part(schedule.corner(tile));
      for (int depth = 0; depth <= last; depth += kTileDepth) {
        produce_shared_stage(ring, turn++, maps, corner, backwards ? last - depth : depth);
      }
      backwards = !backwards;
    }
  }
};
