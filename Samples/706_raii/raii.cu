// RAII: give each buffer, stream and event an owner, and no way out of a function can leak them.
//
// Build: nvcc -std=c++17 -I../../Common raii.cu -o raii

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "helper.h"
#include "owners.h"

__global__ void square_root(const float* in, float* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = sqrtf(in[i]);
}

// Written as a library would be: it throws on failure, and its caller carries on.
std::vector<float> square_roots(const std::vector<float>& values) {
  if (values.empty()) return {};
  const size_t n = values.size();
  const size_t bytes = gpu::array_bytes<float>(n);
  const auto staging = gpu::make_pinned_array<float>(n);
  const auto d_in = gpu::make_device_array<float>(n);
  const auto d_out = gpu::make_device_array<float>(n);
  // A thread that waits for this event sleeps, and leaves its core to others.
  const gpu::Event done = gpu::make_event(cudaEventDisableTiming | cudaEventBlockingSync);
  // Declared last, so destroyed first: its work ends before the memory above is freed.
  const gpu::Stream stream = gpu::make_stream();

  std::copy(values.begin(), values.end(), staging.get());
  GPU_TRY(cudaMemcpyAsync(d_in.get(), staging.get(), bytes, cudaMemcpyHostToDevice, stream.get()));
  GPU_TRY(cudaMemsetAsync(d_out.get(), 0xff, bytes, stream.get()));  // NaN, until it is written
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  square_root<<<blocks, threads, 0, stream.get()>>>(d_in.get(), d_out.get(), n);
  GPU_TRY(cudaGetLastError());
  GPU_TRY(cudaMemcpyAsync(staging.get(), d_out.get(), bytes, cudaMemcpyDeviceToHost, stream.get()));
  GPU_TRY(cudaEventRecord(done.get(), stream.get()));

  // The CPU checks the input while the GPU works, so this throws with five resources in use.
  if (std::any_of(values.begin(), values.end(), [](float value) { return value < 0; })) {
    throw std::domain_error("a negative number has no square root");
  }
  GPU_TRY(cudaEventSynchronize(done.get()));
  return std::vector<float>(staging.get(), staging.get() + n);
}

void report_free_memory(const char* when) {
  size_t available = 0;
  size_t total = 0;
  CHECK(cudaMemGetInfo(&available, &total));
  std::printf("%-24s %zu MiB free\n", when, available >> 20);
}

int main(int argc, char** argv) try {
  primer::Options options(argc, argv, "Square roots, by a function that can throw without leaking");
  const size_t n = options.size("size", primer::emulated() ? 10'003 : 4'000'003, "elements");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  primer::require_memory(2 * primer::bytes<float>(n));
  const std::vector<float> good = primer::random_floats(n, options.seed(), 0, 100);
  const std::vector<float> bad = primer::random_floats(n, options.seed(), -2, -1);
  std::vector<float> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = std::sqrt(good[i]);

  // Both sides round a square root correctly: no tolerance is needed.
  primer::expect(primer::all_equal(square_roots(good), expected), "the first call");
  report_free_memory("after a good call");

  const int attempts = 20;
  int exceptions = 0;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    try {
      square_roots(bad);
    } catch (const std::domain_error&) {
      ++exceptions;
    }
  }
  primer::expect(exceptions == attempts, "a negative number was accepted");
  report_free_memory(primer::format("after %d exceptions", exceptions).c_str());

  return primer::verdict(primer::all_equal(square_roots(good), expected));
} catch (const std::exception& error) {
  primer::fail(error.what());
}
