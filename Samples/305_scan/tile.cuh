// A large tile held in a block's registers, for steps 2 to 5. Each warp owns a stretch of it and
// takes that in rounds: in a round, each of its 32 lanes has four neighbouring elements, a quad.
#pragma once

#include "step1_barriers.cuh"

constexpr unsigned kWarps = kThreads / 32;
constexpr unsigned kRounds = 8;
constexpr unsigned kRound = 32 * 4;
constexpr unsigned kTile = kWarps * kRounds * kRound;
constexpr unsigned kAllLanes = 0xffffffff;

// Step 1's rounds, with a shuffle in place of the shared memory and both barriers.
__device__ inline unsigned warp_scan(unsigned value) {
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

__device__ inline unsigned from_last_lane(unsigned value) {
  return __shfl_sync(kAllLanes, value, 31);
}

__device__ inline unsigned warp_sum(unsigned value) { return from_last_lane(warp_scan(value)); }

// The arrays must be aligned to 16 bytes. Past their end, a load gives zeros and a store is lost.
__device__ inline uint4 load_quad(const unsigned* in, size_t i, size_t n) {
  if (i + 4 <= n) return *reinterpret_cast<const uint4*>(in + i);
  return {i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0};
}

__device__ inline void store_quad(unsigned* out, size_t i, size_t n, uint4 quad) {
  if (i + 4 <= n) {
    *reinterpret_cast<uint4*>(out + i) = quad;
    return;
  }
  if (i < n) out[i] = quad.x;
  if (i + 1 < n) out[i + 1] = quad.y;
  if (i + 2 < n) out[i + 2] = quad.z;
}

// One thread's part of a tile.
struct Tile {
  size_t first;  // where this thread's first quad lies in the array
  uint4 quads[kRounds];
  unsigned before_warp;  // the sum of the stretches of the earlier warps
  unsigned total;        // the sum of the whole tile
};

// The whole block must call this, and only once.
__device__ inline Tile load_tile(const unsigned* in, size_t n, unsigned index) {
  // The compiler reads these 16 bytes at a time. Aligned, those reads take in no other variable,
  // which compute-sanitizer would report as a race.
  __shared__ alignas(16) unsigned warp_totals[kWarps];
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  Tile tile{};
  tile.first = size_t{index} * kTile + (warp * kRounds * kRound + lane * 4);
#pragma unroll
  for (unsigned round = 0; round < kRounds; ++round) {
    tile.quads[round] = load_quad(in, tile.first + size_t{round} * kRound, n);
  }

  unsigned sum = 0;
#pragma unroll
  for (const uint4& quad : tile.quads) sum += quad.x + quad.y + quad.z + quad.w;
  sum = warp_sum(sum);
  if (lane == 0) warp_totals[warp] = sum;
  __syncthreads();
  for (unsigned other = 0; other < kWarps; ++other) {
    if (other < warp) tile.before_warp += warp_totals[other];
    tile.total += warp_totals[other];
  }
  return tile;
}

// `carry` is the sum of everything before the tile.
__device__ inline void store_scanned(const Tile& tile, unsigned carry, unsigned* out, size_t n) {
  carry += tile.before_warp;
#pragma unroll
  for (unsigned round = 0; round < kRounds; ++round) {
    uint4 quad = tile.quads[round];
    quad.y += quad.x;
    quad.z += quad.y;
    quad.w += quad.z;
    const unsigned through_quad = carry + warp_scan(quad.w);
    const unsigned before = through_quad - quad.w;
    store_quad(out, tile.first + size_t{round} * kRound, n,
               {before + quad.x, before + quad.y, before + quad.z, through_quad});
    carry = from_last_lane(through_quad);
  }
}
