// Step 3: one warp does nothing but order copies, and the others nothing but multiply. They meet
// only at the ring's barriers, so each runs as far ahead as it can.
#pragma once

#include "helper.h"
#include "step2_copy_engine.cuh"

// The producer follows the consumers, whose warpgroups must start at multiples of 128 threads.
constexpr int kProducerThread = kConsumerThreads;
constexpr int kBlockThreads = kConsumerThreads + 32;

// Each side counts its own turns around the ring.
__device__ inline void produce_tile(Ring& ring, unsigned& turn, const Maps& maps, Corner tile,
                                    int k) {
  for (int depth = 0; depth < k; depth += kTileDepth, ++turn) {
    ring.empty[turn % kStages].wait(turn / kStages - 1);  // the last lap's readers have left
    start_stage(ring, turn % kStages, maps, tile, depth);
  }
}

// A warp reports that it has finished with a stage: to its own block, or to each of a cluster's.
template <int kBlocks>
__device__ void release_stage(Ring& ring, unsigned turn) {
  const unsigned lane = threadIdx.x % 32;
  if constexpr (kBlocks == 1) {
    if (lane == 0) ring.empty[turn % kStages].arrive();
  } else {
    if (lane < kBlocks) ring.empty[turn % kStages].arrive_in_block(lane);
  }
}

template <int kBlocks>
__device__ void consume_stage(Ring& ring, unsigned& turn, Sums& sums, int depth) {
  ring.full[turn % kStages].wait(turn / kStages);
  start_multiply(sums, ring.stages[turn % kStages]);
  // Wait for the batch before this one, so that the tensor cores always have work in hand.
  wait_for_multiplies<1>(sums);
  if (depth > 0) release_stage<kBlocks>(ring, turn - 1);
  ++turn;
}

template <int kBlocks>
__device__ void finish_tile(Ring& ring, unsigned turn, Sums& sums) {
  wait_for_multiplies<0>(sums);
  release_stage<kBlocks>(ring, turn - 1);
}

template <int kBlocks = 1>
__device__ void consume_tile(Ring& ring, unsigned& turn, Sums& sums, int k) {
  __builtin_assume(k > 0);  // or ptxas sees a path with no wgmma, and makes every one wait
  for (int depth = 0; depth < k; depth += kTileDepth)
    consume_stage<kBlocks>(ring, turn, sums, depth);
  finish_tile<kBlocks>(ring, turn, sums);
}

__global__ void __launch_bounds__(kBlockThreads)
    matmul_specialised(Problem p, const __grid_constant__ Maps maps) {
  auto& ring = shared_memory<Ring>();
  if (threadIdx.x == 0) ring.init(kConsumerWarps);
  __syncthreads();

  const Corner tile = tile_of_block();
  unsigned turn = 0;
  if (threadIdx.x == kProducerThread) {
    produce_tile(ring, turn, maps, tile, p.k);
  } else if (threadIdx.x < kConsumerThreads) {
    Sums sums = {};
    consume_tile(ring, turn, sums, p.k);
    store_sums(p, tile, sums);
  }
}

inline void launch_specialised(const Problem& p) {
  allow_shared_memory(matmul_specialised, sizeof(Ring));
  matmul_specialised<<<grid_of_tiles(p), kBlockThreads, sizeof(Ring)>>>(p, map_problem(p));
  CHECK(cudaGetLastError());
}
