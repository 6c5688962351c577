// How the work is cut up. All the steps share this.
#pragma once

#include "problem.cuh"

// A block's tile of C, and how far along k it moves at a time.
constexpr int kTileRows = 128;
constexpr int kTileColumns = 128;
constexpr int kTileDepth = 8;

inline dim3 grid_of_tiles(const Problem& p) {
  return dim3(tiles_over(p.n, kTileColumns), tiles_over(p.m, kTileRows));
}

// Where the block's tile starts in C.
__device__ inline int tile_top() { return static_cast<int>(blockIdx.y * kTileRows); }
__device__ inline int tile_left() { return static_cast<int>(blockIdx.x * kTileColumns); }

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }

// A share says which kRows rows and kColumns columns of the tile belong to this thread. It computes
// the elements where they cross. The simplest share is a solid square.
struct SquareShare {
  static constexpr int kRows = 8;
  static constexpr int kColumns = 8;
  static constexpr int kThreadsAcross = kTileColumns / kColumns;
  static constexpr int kThreads = kTileRows / kRows * kThreadsAcross;

  __device__ static int row(int i) { return thread_in_block() / kThreadsAcross * kRows + i; }
  __device__ static int column(int j) { return thread_in_block() % kThreadsAcross * kColumns + j; }
};

// An array stays in registers only if every index is a constant, hence the unrolling throughout.
template <class Share>
using Sums = float[Share::kRows][Share::kColumns];

// The values of A and B that a thread needs at one position along k.
template <class Share>
struct Fragments {
  float a[Share::kRows];
  float b[Share::kColumns];
};

// The outer product: kRows + kColumns values feed kRows * kColumns multiply-adds.
template <class Share>
__device__ void multiply(Sums<Share>& sums, const Fragments<Share>& fragments) {
#pragma unroll
  for (int i = 0; i < Share::kRows; ++i) {
#pragma unroll
    for (int along = 0; along < Share::kColumns; ++along) {
      // To and fro, so that every multiply-add shares an operand with the one before.
      const int j = i % 2 == 0 ? along : Share::kColumns - 1 - along;
      sums[i][j] += fragments.a[i] * fragments.b[j];
    }
  }
}

// One float at a time on purpose: a 16-byte store would tie four sums to four adjacent registers
// throughout the kernel, and cost more than it saves. The lesson explains why.
template <class Share>
__device__ void store_sums(const Problem& p, const Sums<Share>& sums) {
#pragma unroll
  for (int i = 0; i < Share::kRows; ++i) {
    const int row = tile_top() + Share::row(i);
#pragma unroll
    for (int j = 0; j < Share::kColumns; ++j) {
      const int column = tile_left() + Share::column(j);
      if (row < p.m && column < p.n) p.c[static_cast<size_t>(row) * p.n + column] = sums[i][j];
    }
  }
}
