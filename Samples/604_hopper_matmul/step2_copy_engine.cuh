// Step 2: the copy engine fills a ring of stages, while the tensor cores work on the oldest.
#pragma once

#include "barrier.cuh"
#include "copy_engine.cuh"
#include "helper.h"
#include "tiles.cuh"
#include "wgmma.cuh"

constexpr int kStages = 4;

// Turn t uses slot t % kStages, for phase t / kStages of that slot's barriers.
struct Ring {
  Stage stages[kStages];
  Barrier full[kStages];   // the copy engine has filled the stage
  Barrier empty[kStages];  // from step 3 on: all its readers have finished

  __device__ void init(int readers) {
    for (Barrier& barrier : full) barrier.init(1);
    for (Barrier& barrier : empty) barrier.init(readers);
    publish_to_async_units();
  }
};

// Called by one thread.
__device__ inline void start_stage(Ring& ring, unsigned slot, const Maps& maps, Corner tile,
                                   int depth) {
  Stage& stage = ring.stages[slot];
  Barrier& full = ring.full[slot];
  full.arrive_and_expect(sizeof(Stage));
  start_load(stage.a, maps.a, tile.row, depth, full);
  for (int box = 0; box < kBoxesAcross; ++box) {
    start_load(stage.b[box], maps.b, depth, tile.column + box * kBoxColumns, full);
  }
}

__global__ void __launch_bounds__(kConsumerThreads)
    matmul_copy_engine(Problem p, const __grid_constant__ Maps maps) {
  auto& ring = shared_memory<Ring>();
  const Corner tile = tile_of_block();
  const int turns = tiles_over(p.k, kTileDepth);
  const auto order = [&](int turn) {
    if (threadIdx.x != 0 || turn >= turns) return;
    start_stage(ring, turn % kStages, maps, tile, turn * kTileDepth);
  };
  if (threadIdx.x == 0) ring.init(kConsumerWarps);
  __syncthreads();
  for (int turn = 0; turn < kStages; ++turn) order(turn);

  Sums sums = {};
  for (int turn = 0; turn < turns; ++turn) {
    ring.full[turn % kStages].wait(turn / kStages);
    start_multiply(sums, ring.stages[turn % kStages]);
    wait_for_multiplies<0>(sums);
    __syncthreads();  // both warpgroups have finished with the stage
    order(turn + kStages);
  }
  store_sums(p, tile, sums);
}

inline void launch_copy_engine(const Problem& p) {
  allow_shared_memory(matmul_copy_engine, sizeof(Ring));
  matmul_copy_engine<<<grid_of_tiles(p), kConsumerThreads, sizeof(Ring)>>>(p, map_problem(p));
  CHECK(cudaGetLastError());
}
