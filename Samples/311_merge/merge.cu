// Merge path: two sorted arrays become one. A binary search finds the inputs that belong to any
// part of the output, so all the parts can be merged at once. The kernels are in the .cuh files.
//
// Build: nvcc -std=c++17 -O2 -arch=sm_75 -I../../Common merge.cu -o merge
// Needs: two_sms

#include <algorithm>
#include <string>
#include <vector>

#include "helper.h"
#include "merge.cuh"
#include "step1_search_each.cuh"
#include "step2_merge_path.cuh"
#include "step3_tiles.cuh"

#if __has_include(<cub/device/device_merge.cuh>)  // from CUDA 12.8
#include <cub/device/device_merge.cuh>
#define HAVE_CUB
#endif

// Keys from 0 to below `range`, made in order by adding up random gaps, so nothing needs sorting.
std::vector<unsigned> sorted_keys(size_t n, uint64_t seed, double range, unsigned offset) {
  std::vector<unsigned> keys(n);
  const double scale = range / 256 / static_cast<double>(n + 1);
  int64_t sum = 0;
  for (size_t i = 0; i < n; ++i) {
    sum += static_cast<int64_t>(primer::random_bits(seed, i) % 256);
    keys[i] = offset + static_cast<unsigned>(static_cast<double>(sum) * scale);
  }
  return keys;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Merges two sorted arrays, in four steps");
  const size_t a_size = options.size("size-a", primer::emulated() ? 700'001 : 60'000'011, "keys");
  const size_t b_size = options.number("size-b", primer::emulated() ? 480'013 : 40'000'003,
                                       "keys, or 0 for none", 0, SIZE_MAX);
  const std::string kind =
      options.choice("input", {"random", "few", "equal", "sorted", "reversed"},
                     "the keys (sorted puts all of a before b, and reversed after)");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  const size_t a_bytes = primer::bytes<unsigned>(a_size);
  const size_t b_bytes = primer::bytes<unsigned>(b_size);
  const size_t bytes = a_bytes + b_bytes;
  primer::require_memory(2 * bytes);
  constexpr unsigned kHalf = 1u << 31;
  const double range = kind == "equal" ? 1 : kind == "few" ? 8 : kHalf;
  const auto a = sorted_keys(a_size, options.seed(), range, kind == "reversed" ? kHalf : 0);
  const auto b = sorted_keys(b_size, options.seed() + 1, range, kind == "sorted" ? kHalf : 0);
  std::vector<unsigned> expected(a_size + b_size);
  std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin());

  unsigned* d_a = nullptr;
  unsigned* d_b = nullptr;
  unsigned* d_out = nullptr;
  CHECK(cudaMalloc(&d_a, a_bytes));
  CHECK(cudaMalloc(&d_b, b_bytes));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMemcpy(d_a, a.data(), a_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), b_bytes, cudaMemcpyHostToDevice));

  std::vector<unsigned> out(expected.size());
  const auto verify_and_time = [&](const char* label, auto launch) {
    CHECK(cudaMemset(d_out, 0xff, bytes));
    launch();
    CHECK(cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost));
    primer::expect(primer::all_equal(out, expected), label);
    return primer::time_ms(launch);
  };

  primer::Ceiling baseline = primer::memory_ceiling();
#ifdef HAVE_CUB
  if (!primer::emulated()) {
    void* d_cub = nullptr;
    size_t cub_bytes = 0;
    const auto merge_with_cub = [&] {
      CHECK(cub::DeviceMerge::MergeKeys(d_cub, cub_bytes, d_a, a_size, d_b, b_size, d_out));
    };
    merge_with_cub();  // given no scratch memory, CUB only says how much it needs
    CHECK(cudaMalloc(&d_cub, cub_bytes));
    baseline = primer::report_baseline("CUB", verify_and_time("CUB", merge_with_cub), 2 * bytes);
    CHECK(cudaFree(d_cub));
  }
#endif

  const auto run = [&](const char* label, auto launch) {
    primer::report_bandwidth(label, verify_and_time(label, launch), 2 * bytes, baseline);
  };
  run("1 a search for each element", [&] { merge_step1(d_a, a_size, d_b, b_size, d_out); });
  run("2 merge path", [&] { merge_step2(d_a, a_size, d_b, b_size, d_out); });
  run("3 tiles in shared memory", [&] { merge_step3(d_a, a_size, d_b, b_size, d_out); });
  run("4 partition first", [&] { CHECK(primer::merge(d_a, a_size, d_b, b_size, d_out)); });

  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_out));
  return primer::verdict();
}
