// Radix sort: stable passes order the keys by one digit at a time, from the lowest to the highest.
// Each pass counts, scans and scatters. The kernels are in the .cuh files.
//
// Build: nvcc -std=c++17 -O2 -arch=sm_75 -I../../Common radix_sort.cu -o radix_sort
// Needs: two_sms

#include <string>
#include <vector>

#include "helper.h"
#include "radix_sort.cuh"
#include "step1_split.cuh"
#include "step2_eight_bits.cuh"
#include "step3_local_sort.cuh"

#if __has_include(<cub/device/device_radix_sort.cuh>)
#include <cub/device/device_radix_sort.cuh>
#define HAVE_CUB
#endif

std::vector<unsigned> make_input(const std::string& kind, size_t n, uint64_t seed) {
  if (kind == "random") return primer::random_integers<unsigned>(n, seed, 0, UINT32_MAX);
  std::vector<unsigned> keys = primer::random_integers<unsigned>(n, seed, 0, kind == "few" ? 3 : 0);
  if (kind == "few" || kind == "equal") {
    for (unsigned& key : keys) key = primer::random_bits(seed, key);
  } else {
    for (size_t i = 0; i < n; ++i) keys[i] = kind == "sorted" ? i : n - 1 - i;
  }
  return keys;
}

__host__ __device__ inline Count scramble(Count key) {
  for (int round = 0; round < 2; ++round) {
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key ^= key >> 32;
  }
  return key;
}

// std::sort would take far longer than all the steps. But a result is right if it ascends and has
// the input's keys, and both can be checked in linear time.
struct Inspection {
  Count in_order;     // how many keys come before the first that is less than the one before it
  Count fingerprint;  // the sum of the scrambled keys, which a lost or repeated key changes
};

__global__ void inspect(const unsigned* keys, size_t n, Inspection* found) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  Inspection mine{n, 0};
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    if (i > 0 && keys[i] < keys[i - 1]) mine.in_order = min(mine.in_order, Count{i});
    mine.fingerprint += scramble(keys[i]);
  }
  atomicMin(&found->in_order, mine.in_order);
  atomicAdd(&found->fingerprint, mine.fingerprint);
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Sorts 32-bit keys, in five steps towards Onesweep");
  // Steps 1 to 3 count in 32 bits. The header has no such limit.
  const size_t n =
      options.size("size", primer::emulated() ? 65'003 : 100'000'007, "keys", 4'000'000'000);
  const std::string kind =
      options.choice("input", {"random", "sorted", "reversed", "equal", "few"}, "the keys");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  const size_t bytes = primer::bytes<unsigned>(n);
  const size_t scratch_bytes = primer::radix_sort_scratch_bytes(n);
  primer::require_memory(2 * bytes + scratch_bytes);
  const std::vector<unsigned> keys = make_input(kind, n, options.seed());
  Count fingerprint = 0;
  for (const unsigned key : keys) fingerprint += scramble(key);

  unsigned* d_in = nullptr;
  unsigned* d_out = nullptr;
  unsigned* d_scratch = nullptr;
  Inspection* d_found = nullptr;
  CHECK(cudaMalloc(&d_in, bytes));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMalloc(&d_scratch, scratch_bytes));
  CHECK(cudaMalloc(&d_found, sizeof(Inspection)));
  CHECK(cudaMemcpy(d_in, keys.data(), bytes, cudaMemcpyHostToDevice));

  const auto verify_and_time = [&](const std::string& label, auto launch) {
    CHECK(cudaMemset(d_out, 0xff, bytes));
    CHECK(cudaMemset(d_scratch, 0xff, scratch_bytes));
    launch();
    Inspection found{n, 0};
    CHECK(cudaMemcpy(d_found, &found, sizeof found, cudaMemcpyHostToDevice));
    inspect<<<tiles_in(n, kTile), kThreads>>>(d_out, n, d_found);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(&found, d_found, sizeof found, cudaMemcpyDeviceToHost));
    primer::expect(
        found.in_order == n,
        label + primer::format(": key %llu is less than the one before", found.in_order));
    primer::expect(found.fingerprint == fingerprint, label + ": these are not the input's keys");
    return primer::time_ms(launch, nullptr, 7);
  };

  primer::Ceiling baseline = primer::memory_ceiling();
#ifdef HAVE_CUB
  if (!primer::emulated()) {
    void* d_cub = nullptr;
    size_t cub_bytes = 0;
    const auto sort_with_cub = [&] {
      CHECK(
          cub::DeviceRadixSort::SortKeys(d_cub, cub_bytes, d_in, d_out, static_cast<unsigned>(n)));
    };
    sort_with_cub();  // given no scratch memory, CUB only says how much it needs
    CHECK(cudaMalloc(&d_cub, cub_bytes));
    baseline = primer::report_baseline("CUB", verify_and_time("CUB", sort_with_cub), 2 * bytes);
    CHECK(cudaFree(d_cub));
  }
#endif

  const auto run = [&](const char* label, auto launch) {
    primer::report_bandwidth(label, verify_and_time(label, launch), 2 * bytes, baseline);
  };
  unsigned* d_counts = d_scratch + n;  // after a second array of keys
  run("1 one-bit split", [&] { sort_step1(d_in, n, d_out, d_scratch, d_counts); });
  run("2 eight bits a pass",
      [&] { sort_by_bytes(scatter_keys, d_in, n, d_out, d_scratch, d_counts); });
  run("3 local sort", [&] { sort_by_bytes(scatter_runs, d_in, n, d_out, d_scratch, d_counts); });
  // Steps 4 and 5 are one kernel, with tiles of 4,096 keys and then, if there are many, of 16,384.
  run("4 Onesweep", [&] { CHECK(onesweep<kSmallRounds>(d_in, n, d_out, d_scratch, nullptr)); });
  run("5 larger tiles",
      [&] { CHECK(primer::radix_sort(d_in, n, d_out, d_scratch, scratch_bytes)); });

  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_out));
  CHECK(cudaFree(d_scratch));
  CHECK(cudaFree(d_found));
  return primer::verdict();
}
