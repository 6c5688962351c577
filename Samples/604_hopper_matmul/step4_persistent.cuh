// Step 4: one block for each multiprocessor, which stays and takes tile after tile. The producer
// fetches the start of the next tile while the consumers store the last.
#pragma once

#include "helper.h"
#include "step3_specialised_warps.cuh"

// Numbers the tiles down the columns of one band of rows, then of the next, as 603 does. Tiles that
// are in work together so form a rough square, and find each other's rows of A and columns of B in
// the L2 cache.
class Schedule {
 public:
  Schedule(const Problem& p, int tile_rows)
      : tile_rows_(tile_rows),
        down_(tiles_over(p.m, tile_rows)),
        across_(tiles_over(p.n, kTileColumns)),
        band_height_(kBandRows / tile_rows) {}

  __host__ __device__ unsigned tiles() const { return down_ * across_; }

  __device__ Corner corner(unsigned tile) const {
    const unsigned band = tile / (band_height_ * across_);
    const unsigned in_band = tile % (band_height_ * across_);
    const unsigned top = band * band_height_;
    const unsigned height = min(band_height_, down_ - top);  // the last band may be lower
    // Odd bands run from right to left, and so start on the columns that the last one ended on.
    const unsigned column = band % 2 == 0 ? in_band / height : across_ - 1 - in_band / height;
    return {static_cast<int>((top + in_band % height) * tile_rows_),
            static_cast<int>(column * kTileColumns)};
  }

 private:
  static constexpr int kBandRows = 2048;
  unsigned tile_rows_, down_, across_, band_height_;
};

inline unsigned multiprocessors() {
  int device = 0;
  int count = 0;
  CHECK(cudaGetDevice(&device));
  CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

// The fewest workers that finish in as few rounds as all of them would. 512 tiles take four rounds
// on 132 multiprocessors and on 128, and 128 stay in step with the bands.
inline unsigned persistent_grid(const Schedule& schedule, unsigned workers) {
  const unsigned rounds = (schedule.tiles() + workers - 1) / workers;
  return (schedule.tiles() + rounds - 1) / rounds;
}

__global__ void __launch_bounds__(kBlockThreads)
    matmul_persistent(Problem p, const __grid_constant__ Maps maps, Schedule schedule) {
  auto& ring = shared_memory<Ring>();
  if (threadIdx.x == 0) ring.init(kConsumerWarps);
  __syncthreads();

  unsigned turn = 0;  // runs on from tile to tile
  if (threadIdx.x == kProducerThread) {
    for (unsigned tile = blockIdx.x; tile < schedule.tiles(); tile += gridDim.x) {
      produce_tile(ring, turn, maps, schedule.corner(tile), p.k);
    }
  } else if (threadIdx.x < kConsumerThreads) {
    for (unsigned tile = blockIdx.x; tile < schedule.tiles(); tile += gridDim.x) {
      Sums sums = {};
      consume_tile(ring, turn, sums, p.k);
      store_sums(p, schedule.corner(tile), sums);
    }
  }
}

inline void launch_persistent(const Problem& p) {
  const Schedule schedule(p, kTileRows);
  const unsigned blocks = persistent_grid(schedule, multiprocessors());
  allow_shared_memory(matmul_persistent, sizeof(Ring));
  matmul_persistent<<<blocks, kBlockThreads, sizeof(Ring)>>>(p, map_problem(p), schedule);
  CHECK(cudaGetLastError());
}
