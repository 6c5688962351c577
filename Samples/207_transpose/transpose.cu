// Transpose: a tile in shared memory makes both the reads and the writes coalesced, and one float
// of padding in each of its rows removes the bank conflicts.
//
// Build: nvcc -std=c++17 -O2 -I../../Common transpose.cu -o transpose
// Needs: cublas?

#include <climits>
#include <vector>

#include "helper.h"

#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#endif

// Every kernel gives a block one square tile. The block is as wide as the tile but only this high,
// so each thread moves several elements.
constexpr unsigned kBlockRows = 8;

enum class Order { kAcross, kDown };

struct Corner {
  size_t row;
  size_t column;
};

__host__ __device__ unsigned tiles_in(size_t length, unsigned tile) {
  return static_cast<unsigned>((length + tile - 1) / tile);
}

// Where this block's tile starts in the input. The grid is one long row of blocks, because a grid
// is at most 65,535 blocks high and a matrix may need more.
template <unsigned kTile, Order kOrder>
__device__ Corner tile_corner(size_t rows, size_t columns) {
  const unsigned tiles = tiles_in(kOrder == Order::kAcross ? columns : rows, kTile);
  const size_t fast = size_t{blockIdx.x % tiles} * kTile;
  const size_t slow = size_t{blockIdx.x / tiles} * kTile;
  return kOrder == Order::kAcross ? Corner{slow, fast} : Corner{fast, slow};
}

// A warp reads 32 neighbours in a row, and writes them to 32 different rows.
__global__ void transpose_direct(const float* in, float* out, size_t rows, size_t columns) {
  const Corner corner = tile_corner<32, Order::kAcross>(rows, columns);
  const size_t column = corner.column + threadIdx.x;
  for (unsigned y = threadIdx.y; y < 32; y += kBlockRows) {
    const size_t row = corner.row + y;
    if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
  }
}

template <unsigned kTile, unsigned kPadding, Order kOrder>
__global__ void transpose_tiled(const float* in, float* out, size_t rows, size_t columns) {
  __shared__ float tile[kTile][kTile + kPadding];
  const Corner corner = tile_corner<kTile, kOrder>(rows, columns);
  const unsigned x = threadIdx.x;

  // All the loads come before the first use of any, so that they wait for memory together.
  float values[kTile / kBlockRows];
#pragma unroll
  for (unsigned i = 0; i < kTile / kBlockRows; ++i) {
    const size_t row = corner.row + threadIdx.y + i * kBlockRows;
    const size_t column = corner.column + x;
    values[i] = row < rows && column < columns ? in[row * columns + column] : 0;
  }
#pragma unroll
  for (unsigned i = 0; i < kTile / kBlockRows; ++i)
    tile[threadIdx.y + i * kBlockRows][x] = values[i];
  __syncthreads();

  // Now x runs down a column of the tile, which is along a row of the output.
#pragma unroll
  for (unsigned i = 0; i < kTile / kBlockRows; ++i) {
    const unsigned y = threadIdx.y + i * kBlockRows;
    const size_t row = corner.row + x;
    const size_t column = corner.column + y;
    if (row < rows && column < columns) out[column * rows + row] = tile[x][y];
  }
}

// In bands of rows, because a CPU's cache dislikes a long stride as much as a GPU does.
std::vector<float> transpose_on_cpu(const std::vector<float>& in, size_t rows, size_t columns) {
  const size_t band = 16;
  std::vector<float> out(in.size());
  for (size_t top = 0; top < rows; top += band) {
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = top; row < std::min(top + band, rows); ++row) {
        out[column * rows + row] = in[row * columns + column];
      }
    }
  }
  return out;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Transpose a matrix, in five steps towards full speed");
  const size_t rows =
      options.size("rows", primer::emulated() ? 200 : 6'000, "rows of the input", INT_MAX);
  const size_t columns =
      options.size("columns", primer::emulated() ? 328 : 9'000, "columns of the input", INT_MAX);
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  const size_t bytes = primer::bytes<float>(rows, columns);
  primer::require_memory(2 * bytes);
  const std::vector<float> in = primer::random_floats(rows * columns, options.seed());
  const std::vector<float> expected = transpose_on_cpu(in, rows, columns);

  float* d_in = nullptr;
  float* d_out = nullptr;
  CHECK(cudaMalloc(&d_in, bytes));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice));

  std::vector<float> out(in.size());
  const auto verify_and_time = [&](const char* label, auto launch) {
    CHECK(cudaMemset(d_out, 0xff, bytes));
    launch();
    CHECK(cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost));
    primer::expect(primer::all_equal(out, expected), label);
    return primer::time_ms(launch);
  };

  primer::Ceiling baseline = primer::memory_ceiling();
#ifdef HAVE_CUBLAS
  if (!primer::emulated()) {
    // geam computes 1 * transpose(in) + 0 * out. 701_cublas explains the order of the sides.
    const float one = 1;
    const float zero = 0;
    const auto m = static_cast<int>(rows);
    const auto n = static_cast<int>(columns);
    cublasHandle_t cublas = nullptr;
    CHECK(cublasCreate(&cublas));
    const double ms = verify_and_time("cuBLAS", [&] {
      CHECK(cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, &one, d_in, n, &zero, d_out, m,
                        d_out, m));
    });
    baseline = primer::report_baseline("cuBLAS", ms, 2 * bytes);
    CHECK(cublasDestroy(cublas));
  }
#endif

  const auto run = [&](const char* label, auto kernel, unsigned tile) {
    const unsigned blocks = tiles_in(rows, tile) * tiles_in(columns, tile);
    const double ms = verify_and_time(label, [&] {
      kernel<<<blocks, dim3(tile, kBlockRows)>>>(d_in, d_out, rows, columns);
      CHECK(cudaGetLastError());
    });
    primer::report_bandwidth(label, ms, 2 * bytes, baseline);
  };
  run("1 direct", transpose_direct, 32);
  run("2 shared tile", transpose_tiled<32, 0, Order::kAcross>, 32);
  run("3 padded tile", transpose_tiled<32, 1, Order::kAcross>, 32);
  run("4 larger tile", transpose_tiled<64, 1, Order::kAcross>, 64);
  run("5 tiles in output order", transpose_tiled<64, 1, Order::kDown>, 64);

  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_out));
  return primer::verdict();
}
