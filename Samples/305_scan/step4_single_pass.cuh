// Step 4: one kernel, which reads the input once. A block holds its tile while it works out its
// carry from what the earlier blocks have posted: Merrill and Garland's "decoupled look-back".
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

// One warp reads 32 posts at a time, lane 0 the nearest, and adds them up as far as the first
// running total.
__device__ inline unsigned look_back(Post* posts, unsigned index) {
  const unsigned lane = threadIdx.x % 32;
  unsigned carry = 0;
  for (unsigned distance = 1 + lane;; distance += 32) {
    Post post{Known::kRunningTotal, 0};  // what lies before tile 0
    if (distance <= index) {
      do {
        post = AtomicPost(posts[index - distance]).load(cuda::memory_order_relaxed);
      } while (post.known == Known::kNothing);
    }
    const unsigned running = __ballot_sync(kAllLanes, post.known == Known::kRunningTotal);
    const bool counted_by_nearer_lane = (running & ((1u << lane) - 1)) != 0;
    carry += warp_sum(counted_by_nearer_lane ? 0 : post.sum);
    if (running != 0) return carry;
  }
}

__global__ void __launch_bounds__(kThreads, 4)
    scan_single_pass(const unsigned* in, unsigned* out, size_t n, Post* posts,
                     unsigned* next_tile) {
  // Blocks may start in any order. Handing out the tiles as they start means that a block only
  // ever waits for one that is already running.
  __shared__ unsigned index;
  if (threadIdx.x == 0) index = atomicAdd(next_tile, 1);
  __syncthreads();
  const Tile tile = load_tile(in, n, index);

  __shared__ unsigned carry;
  if (threadIdx.x < 32) {
    const AtomicPost mine(posts[index]);
    if (threadIdx.x == 0) mine.store({Known::kTileTotal, tile.total}, cuda::memory_order_relaxed);
    const unsigned before = look_back(posts, index);
    if (threadIdx.x == 0) {
      mine.store({Known::kRunningTotal, before + tile.total}, cuda::memory_order_relaxed);
      carry = before;
    }
  }
  __syncthreads();
  store_scanned(tile, carry, out, n);
}

// The scratch memory holds a post for each tile, then the counter.
inline void scan_step4(const unsigned* in, unsigned* out, size_t n, unsigned* scratch) {
  const unsigned tiles = tiles_in(n, kTile);
  auto* posts = reinterpret_cast<Post*>(scratch);
  auto* next_tile = reinterpret_cast<unsigned*>(posts + tiles);
  CHECK(cudaMemsetAsync(scratch, 0, tiles * sizeof(Post) + sizeof(unsigned)));
  scan_single_pass<<<tiles, kThreads>>>(in, out, n, posts, next_tile);
  CHECK(cudaGetLastError());
}
