// Step 6: two blocks, on neighbouring multiprocessors, take tiles that lie one above the other.
// They need the same columns of B, so each fetches half and has it delivered to both.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>

#include "helper.h"
#include "step5_async_store.cuh"

constexpr int kClusterBlocks = 2;

__device__ inline void produce_shared_tile(Ring& ring, unsigned& turn, const Maps& maps,
                                           Corner tile, int k, int rank) {
  for (int depth = 0; depth < k; depth += kTileDepth, ++turn) {
    Stage& stage = ring.stages[turn % kStages];
    Barrier& full = ring.full[turn % kStages];
    // This thread writes to both blocks, so the readers in both must have left.
    ring.empty[turn % kStages].wait(turn / kStages - 1);
    full.arrive_and_expect(sizeof(Stage));  // whoever sends them
    start_load(stage.a, maps.a, tile.row, depth, full);
    for (int box = rank; box < kBoxesAcross; box += kClusterBlocks) {
      start_multicast<kClusterBlocks>(stage.b[box], maps.b, depth, tile.column + box * kBoxColumns,
                                      full);
    }
  }
}

__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kBlockThreads)
    matmul_clusters(const __grid_constant__ Maps maps, Schedule schedule, int k) {
  const auto cluster = cooperative_groups::this_cluster();
  auto& shared = shared_memory<Workspace>();
  if (threadIdx.x == 0) shared.ring.init(kClusterBlocks * kConsumerWarps);
  cluster.sync();

  // The schedule deals out tall tiles to clusters, and a block takes its own rows of each.
  const int rank = static_cast<int>(cluster.block_rank());
  const unsigned first = blockIdx.x / kClusterBlocks;
  const unsigned clusters = gridDim.x / kClusterBlocks;
  const auto own_part = [&](unsigned tile) {
    const Corner tall = schedule.corner(tile);
    return Corner{tall.row + rank * kTileRows, tall.column};
  };

  unsigned turn = 0;
  if (threadIdx.x == kProducerThread) {
    for (unsigned tile = first; tile < schedule.tiles(); tile += clusters) {
      produce_shared_tile(shared.ring, turn, maps, own_part(tile), k, rank);
    }
  } else if (threadIdx.x < kConsumerThreads) {
    for (unsigned tile = first; tile < schedule.tiles(); tile += clusters) {
      const Corner corner = own_part(tile);
      Sums sums = {};
      consume_tile<kClusterBlocks>(shared.ring, turn, sums, k);
      send_sums(shared, maps, corner, sums);
    }
    wait_for_stores<0>();
  }
  cluster.sync();  // a block must not leave while the other may still arrive at its barriers
}

inline void launch_clusters(const Problem& p) {
  const Schedule schedule(p, kClusterBlocks * kTileRows);
  const unsigned clusters = std::min(schedule.tiles(), multiprocessors() / kClusterBlocks);
  allow_shared_memory(matmul_clusters, sizeof(Workspace));
  matmul_clusters<<<clusters * kClusterBlocks, kBlockThreads, sizeof(Workspace)>>>(map_problem(p),
                                                                                   schedule, p.k);
  CHECK(cudaGetLastError());
}
