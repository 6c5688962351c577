// Step 7: a consumer holds a finished tile in registers, starts on the next, and sends the results
// while the tensor cores run. The registers for that are taken from the producer.
#pragma once

#include "helper.h"
#include "step6_clusters.cuh"

// Registers change hands by whole warpgroups, so the producer needs one. The block starts with 168
// a thread, and 2 * 232 + 40 = 3 * 168.
constexpr int kThreeWarpgroups = kConsumerThreads + kWarpgroupThreads;
constexpr int kConsumerRegisters = 232;
constexpr int kProducerRegisters = 40;

__device__ __forceinline__ void consume_and_send(Workspace& shared, const Maps& maps,
                                                 const Schedule& schedule, int k) {
  __builtin_assume(k > 0);
  unsigned turn = 0;
  Results held = {};
  Corner held_corner{};
  for (unsigned tile = cluster_index(); tile < schedule.tiles(); tile += cluster_count()) {
    const bool holding = tile != cluster_index();
    Sums sums = {};
    // One box leaves during each of the first four stages.
#pragma unroll
    for (int box = 0; box < kBoxesAcross; ++box) {
      const int depth = box * kTileDepth;
      if (depth < k) consume_stage<kClusterBlocks>(shared.ring, turn, sums, depth);
      if (holding) send_box(shared, maps, held_corner, held, box * kBoxColumns);
    }
    for (int depth = kBoxesAcross * kTileDepth; depth < k; depth += kTileDepth) {
      consume_stage<kClusterBlocks>(shared.ring, turn, sums, depth);
    }
    held_corner = own_part(schedule.corner(tile));
    finish_tile<kClusterBlocks>(shared.ring, turn, sums);
    round_sums(held, sums);
  }
  // Every cluster has at least one tile, and its last has nothing to hide behind.
#pragma unroll
  for (int box = 0; box < kBoxesAcross; ++box) {
    send_box(shared, maps, held_corner, held, box * kBoxColumns);
  }
  wait_for_stores<0>();
}

// The later steps change only the producer.
template <class Producer>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kThreeWarpgroups, 1)
    matmul_overlapped(const __grid_constant__ Maps maps, Schedule schedule, int k) {
  auto& shared = shared_memory<Workspace>();
  if (threadIdx.x == 0) shared.ring.init(kClusterBlocks * kConsumerWarps);
  meet_cluster();

  if (threadIdx.x < kConsumerThreads) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kConsumerRegisters));
    consume_and_send(shared, maps, schedule, k);
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kProducerRegisters));
    if (threadIdx.x == kProducerThread) Producer::run(shared.ring, maps, schedule, k);
  }
  meet_cluster();
}

template <class Producer>
void launch_overlapped(const Problem& p) {
  const auto kernel = matmul_overlapped<Producer>;
  const Schedule schedule(p, kClusterBlocks * kTileRows);
  const unsigned blocks = cluster_grid(schedule);
  allow_shared_memory(kernel, sizeof(Workspace));
  kernel<<<blocks, kThreeWarpgroups, sizeof(Workspace)>>>(map_problem(p), schedule, p.k);
  CHECK(cudaGetLastError());
}
