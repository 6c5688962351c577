// Cooperative groups: name the threads that work together, from a tile of 32 to the whole grid.
//
// Build: nvcc -std=c++17 -I../../Common cooperative_groups.cu -o cooperative_groups

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "helper.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 256;
constexpr int kTileSize = 32;

// Gives every thread the largest value in its block. The first parameter says who must call it.
__device__ float block_max(const cg::thread_block& block, float value) {
  __shared__ float tile_peaks[kThreads / kTileSize];
  const auto tile = cg::tiled_partition<kTileSize>(block);
  value = cg::reduce(tile, value, cg::greater<float>());
  if (tile.thread_rank() == 0) tile_peaks[tile.meta_group_rank()] = value;
  block.sync();
  for (const float peak : tile_peaks) value = fmaxf(value, peak);
  block.sync();  // the next call will overwrite tile_peaks
  return value;
}

// Phase one: each block finds the peak of its share of the signal.
__device__ void find_peaks(const cg::grid_group& grid, const float* in, float* peaks, size_t n) {
  const cg::thread_block block = cg::this_thread_block();
  float peak = 0;
  for (size_t i = grid.thread_rank(); i < n; i += grid.num_threads()) {
    peak = fmaxf(peak, fabsf(in[i]));
  }
  peak = block_max(block, peak);
  if (block.thread_rank() == 0) peaks[grid.block_rank()] = peak;
}

// Phase two: each block reads the peaks of all blocks, so none may start until all have finished.
__device__ void rescale(const cg::grid_group& grid, const float* in, const float* peaks, float* out,
                        size_t n) {
  const cg::thread_block block = cg::this_thread_block();
  float peak = 0;
  for (size_t i = block.thread_rank(); i < grid.num_blocks(); i += block.num_threads()) {
    peak = fmaxf(peak, peaks[i]);
  }
  peak = block_max(block, peak);
  for (size_t i = grid.thread_rank(); i < n; i += grid.num_threads()) out[i] = in[i] / peak;
}

__global__ void phase_one(const float* in, float* peaks, size_t n) {
  find_peaks(cg::this_grid(), in, peaks, n);
}

__global__ void phase_two(const float* in, const float* peaks, float* out, size_t n) {
  rescale(cg::this_grid(), in, peaks, out, n);
}

__global__ void both_phases(const float* in, float* peaks, float* out, size_t n) {
  const cg::grid_group grid = cg::this_grid();
  find_peaks(grid, in, peaks, n);
  grid.sync();
  rescale(grid, in, peaks, out, n);
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "scale a signal to a peak of 1, in two kernels and in one");
  size_t n = options.size("size", primer::emulated() ? 5'003 : 100'003, "elements in the signal");
  const size_t chosen = options.number("blocks", 0, "size of the grid; 0 chooses", 0, 1'000'000);
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  cudaDeviceProp gpu{};
  CHECK(cudaGetDeviceProperties(&gpu, options.device()));
  if (!gpu.cooperativeLaunch) primer::skip("this GPU or its driver has no cooperative launch");

  // A block waiting at the barrier keeps its place, so all must fit on the GPU at once.
  int each = 0;
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, both_phases, kThreads, 0));
  const size_t fit = static_cast<size_t>(each) * gpu.multiProcessorCount;
  const size_t useful = (n + kThreads - 1) / kThreads;
  const auto blocks = static_cast<unsigned>(chosen > 0 ? chosen : std::min(fit, useful));
  std::printf("%zu blocks fit at once; launching %u\n", fit, blocks);

  const size_t bytes = primer::bytes<float>(n);
  primer::require_memory(2 * bytes);
  const std::vector<float> in = primer::random_floats(n, options.seed(), -3, 2);
  float peak = 0;
  for (const float x : in) peak = std::max(peak, std::fabs(x));
  std::vector<float> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = in[i] / peak;

  float* d_in = nullptr;
  float* d_peaks = nullptr;
  float* d_out = nullptr;
  CHECK(cudaMalloc(&d_in, bytes));
  CHECK(cudaMalloc(&d_peaks, blocks * sizeof(float)));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice));

  const auto verify_and_time = [&](const char* name, auto launch) {
    CHECK(cudaMemset(d_peaks, 0xff, blocks * sizeof(float)));
    CHECK(cudaMemset(d_out, 0xff, bytes));
    launch();
    std::vector<float> out(n);
    CHECK(cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost));
    // A maximum is the same in any order, and one division rounds alike on both sides.
    primer::expect(primer::all_equal(out, expected), name);
    primer::report_bandwidth(name, primer::time_ms(launch), 3 * bytes);
  };

  verify_and_time("two kernels", [&] {
    phase_one<<<blocks, kThreads>>>(d_in, d_peaks, n);
    CHECK(cudaGetLastError());
    phase_two<<<blocks, kThreads>>>(d_in, d_peaks, d_out, n);
    CHECK(cudaGetLastError());
  });
  verify_and_time("one kernel, grid.sync()", [&] {
    // The address of each argument. Nothing checks their types against the kernel's parameters.
    void* arguments[] = {&d_in, &d_peaks, &d_out, &n};
    const void* kernel = reinterpret_cast<const void*>(both_phases);
    CHECK(cudaLaunchCooperativeKernel(kernel, blocks, kThreads, arguments));
  });

  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_peaks));
  CHECK(cudaFree(d_out));
  return primer::verdict();
}
