// Steps 4 and 5: one kernel, which reads the input once. A block holds its tile while it finds its
// carry in what the earlier blocks have posted: Merrill and Garland's "decoupled look-back".
#pragma once

#include <cuda/atomic>

#include "tile.cuh"

enum class Known : unsigned {
  kNothing,       // what cudaMemset leaves
  kTileTotal,     // the sum of this tile alone
  kRunningTotal,  // the sum of this tile and all before it
};

// Both halves travel in one atomic access, so no reader can see the flag without its sum. Nothing
// else passes between blocks, which is why the relaxed order is enough.
struct alignas(8) Post {
  Known known;
  unsigned sum;
};
using AtomicPost = cuda::atomic_ref<Post, cuda::thread_scope_device>;

// Where a tile posts. Step 4 packs these 8 bytes apart. Step 5 gives each a 128-byte cache line,
// so that the blocks that post and poll do not all queue for the same few lines.
template <size_t kSpacing>
struct alignas(kSpacing) Slot {
  Post post;
};

// One warp reads 32 posts at a time, lane 0 the nearest, and adds them up as far as the first
// running total.
template <size_t kSpacing>
__device__ unsigned look_back(Slot<kSpacing>* slots, unsigned index) {
  const unsigned lane = threadIdx.x % 32;
  unsigned carry = 0;
  for (unsigned distance = 1 + lane;; distance += 32) {
    Post post{Known::kRunningTotal, 0};  // what lies before tile 0
    if (distance <= index) {
      do {
        post = AtomicPost(slots[index - distance].post).load(cuda::memory_order_relaxed);
      } while (post.known == Known::kNothing);
    }
    const unsigned running = __ballot_sync(kAllLanes, post.known == Known::kRunningTotal);
    const bool counted_by_nearer_lane = (running & ((1u << lane) - 1)) != 0;
    carry += warp_sum(counted_by_nearer_lane ? 0 : post.sum);
    if (running != 0) return carry;
  }
}

// A block that waits loads nothing, so keep the registers few enough for four to share an SM.
template <size_t kSpacing>
__global__ void __launch_bounds__(kThreads, 4)
    scan_single_pass(const unsigned* in, unsigned* out, size_t n, Slot<kSpacing>* slots,
                     unsigned* next_tile) {
  // Blocks may start in any order. Handing out the tiles as they start means that a block only
  // ever waits for one that is already running.
  __shared__ unsigned index;
  if (threadIdx.x == 0) index = atomicAdd(next_tile, 1);
  __syncthreads();
  const Tile tile = load_tile(in, n, index);

  __shared__ unsigned carry;
  if (threadIdx.x < 32) {
    const AtomicPost mine(slots[index].post);
    if (threadIdx.x == 0) mine.store({Known::kTileTotal, tile.total}, cuda::memory_order_relaxed);
    const unsigned before = look_back(slots, index);
    if (threadIdx.x == 0) {
      mine.store({Known::kRunningTotal, before + tile.total}, cuda::memory_order_relaxed);
      carry = before;
    }
  }
  __syncthreads();
  store_scanned(tile, carry, out, n);
}

// The scratch memory holds a slot for each tile, then the counter.
template <size_t kSpacing>
void scan_in_one_pass(const unsigned* in, unsigned* out, size_t n, unsigned* scratch) {
  const unsigned tiles = tiles_in(n, kTile);
  auto* slots = reinterpret_cast<Slot<kSpacing>*>(scratch);
  auto* next_tile = reinterpret_cast<unsigned*>(slots + tiles);
  CHECK(cudaMemsetAsync(scratch, 0, tiles * kSpacing + sizeof(unsigned)));
  scan_single_pass<<<tiles, kThreads>>>(in, out, n, slots, next_tile);
  CHECK(cudaGetLastError());
}
