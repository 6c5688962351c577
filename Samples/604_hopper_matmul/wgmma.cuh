// The warpgroup multiply: 128 threads order a 64 x 256 x 16 product, and are free while it runs.
#pragma once

#include <cstdint>

#include "tiles.cuh"

// A thread's share of its warp's 16 x 256 sums. As with mma.sync, every 16 x 8 patch gives a thread
// two neighbours in row lane / 4 and the two that lie eight rows below.
constexpr int kSumsPerThread = kWarpRows * kTileColumns / 32;
using Sums = float[kSumsPerThread];

// wgmma reads its operands from shared memory, and this word tells it how they lie there.
__device__ inline uint64_t describe(const bf16* start) {
  constexpr uint64_t kToNextBox = sizeof(Box<kTileDepth>);  // used for B: A is one box wide
  constexpr uint64_t kToNextEightRows = sizeof(Box<8>);
  constexpr uint64_t kSwizzle128Bytes = 1;
  const uint64_t address = shared_address(start) & 0x3ffff;
  return address / 16 | kToNextBox / 16 << 16 | kToNextEightRows / 16 << 32 |
         kSwizzle128Bytes << 62;
}

// The instruction names each of its 128 registers, and asm has no loops.
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)

__device__ inline void wgmma(Sums& sums, uint64_t a, uint64_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
      " %16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
      " %32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"
      " %48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,"
      " %64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"
      " %80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"
      " %96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,"
      " %112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127},"
      "%128, %129,"
      "1, 1, 1,"  // add to the sums, and negate neither A nor B
      "0, 1;"     // a row of A runs along k, as wgmma expects; a row of B does not
      : SUMS_64(0), SUMS_64(64)
      : "l"(a), "l"(b)
      : "memory");
}

// Starts sums += this warpgroup's rows of A times B, as one batch. Until wait_for_multiplies() says
// that the batch is over, nothing may read the sums or write the stage.
__device__ inline void start_multiply(Sums& sums, const Stage& stage) {
  const unsigned first_row = threadIdx.x / kWarpgroupThreads * kWarpgroupRows;
  const uint64_t a = describe(stage.a.values[first_row]);
  const uint64_t b = describe(stage.b[0].values[0]);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int i = 0; i < kTileDepth; i += 16) {
    // A descriptor counts its address in chunks. Move i columns along A, and i rows down B.
    wgmma(sums, a + i / kChunk, b + i * kBoxColumns / kChunk);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most kRunning batches are left. Naming the sums tells the compiler that they
// change here, so that it moves no use of them above the wait.
template <int kRunning>
__device__ void wait_for_multiplies(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned %128;"
               : SUMS_64(0), SUMS_64(64)
               : "n"(kRunning)
               : "memory");
}

#undef SUMS_64
#undef SUMS_16
#undef SUMS_4

// Rounds the sums and writes them straight from registers to C.
__device__ inline void store_sums(const Problem& p, Corner tile, const Sums& sums) {
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
  for (int pair = 0; pair < kSumsPerThread / 2; ++pair) {
    const int row = tile.row + warp * kWarpRows + pair % 2 * 8 + lane / 4;
    const int column = tile.column + pair / 2 * 8 + lane % 4 * 2;
    if (row >= p.m || column >= p.n) continue;
    *reinterpret_cast<__nv_bfloat162*>(&p.c[static_cast<size_t>(row) * p.n + column]) =
        __floats2bfloat162_rn(sums[2 * pair], sums[2 * pair + 1]);
  }
}
