// Step 9: a kernel may start while the one ahead of it in the stream is still winding up, and set
// itself up meanwhile. It must then wait for that kernel itself, before it touches global memory.
#pragma once

#include "helper.h"
#include "step8_there_and_back.cuh"

struct EarlyProducer {
  __device__ static void run(Ring& ring, const Maps& maps, const Schedule& schedule, int k) {
    // The consumers need no wait of their own: they store nothing until they have been fed.
    cudaGridDependencySynchronize();
    ThereAndBackProducer::run(ring, maps, schedule, k);
  }
};

// <<<>>> has no place for the attribute that allows an early start.
inline void launch_early(const Problem& p) {
  const auto kernel = matmul_overlapped<EarlyProducer>;
  const Schedule schedule(p, kClusterBlocks * kTileRows);
  allow_shared_memory(kernel, sizeof(Workspace));

  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = cluster_grid(schedule);
  config.blockDim = kThreeWarpgroups;
  config.dynamicSmemBytes = sizeof(Workspace);
  config.attrs = &early;
  config.numAttrs = 1;
  CHECK(cudaLaunchKernelEx(&config, kernel, map_problem(p), schedule, p.k));
}
