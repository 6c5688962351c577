// Managed memory: one pointer for host and device. The copies are still there, as page migrations.
//
// Build: nvcc -std=c++17 -I../../Common managed_memory.cu -o managed_memory

#include <algorithm>
#include <cstdio>
#include <vector>

#include "helper.h"

__global__ void add_one(int* values, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) values[i] += 1;
}

// Moves the pages in bulk, ahead of need. CUDA 13 changed how the destination is named.
void prefetch(const void* memory, size_t bytes, int device) {
#if CUDART_VERSION >= 13000
  CHECK(cudaMemPrefetchAsync(memory, bytes, {cudaMemLocationTypeDevice, device}, 0));
#else
  CHECK(cudaMemPrefetchAsync(memory, bytes, device));
#endif
}

// primer::time_ms repeats its work, which would find the pages moved already. This times it once.
template <class Work>
double once_ms(Work work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));
  work();
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  float ms = 0;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  return ms;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "time a kernel on managed memory, wherever its pages are");
  const size_t most = (size_t{64} << 20) / sizeof(int);
  const size_t n =
      options.size("size", primer::emulated() ? 100'003 : 8'000'009, "elements, up to 16M", most);
  options.finish();
  const int device = options.device();
  CHECK(cudaSetDevice(device));

  // Windows and WSL have managed memory, but neither migration on demand nor prefetching.
  int has_managed = 0;
  int can_prefetch = 0;
  CHECK(cudaDeviceGetAttribute(&has_managed, cudaDevAttrManagedMemory, device));
  CHECK(cudaDeviceGetAttribute(&can_prefetch, cudaDevAttrConcurrentManagedAccess, device));
  if (!has_managed) primer::skip("this GPU has no managed memory");

  const size_t bytes = primer::bytes<int>(n);
  const std::vector<int> input = primer::random_integers<int>(n, options.seed(), 0, 999'999);
  std::vector<int> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = input[i] + 1;

  int* values = nullptr;
  CHECK(cudaMallocManaged(&values, bytes));
  const auto write_on_host = [&] { std::copy(input.begin(), input.end(), values); };
  const auto launch = [&] {
    add_one<<<static_cast<unsigned>((n + 255) / 256), 256>>>(values, n);
    CHECK(cudaGetLastError());
  };
  const auto prefetch_and_launch = [&] {
    prefetch(values, bytes, device);
    launch();
  };

  const auto verify_and_time = [&](const char* label, auto work) {
    write_on_host();
    work();
    CHECK(cudaDeviceSynchronize());  // there is no cudaMemcpy to do the waiting
    primer::expect(primer::all_equal(std::vector<int>(values, values + n), expected), label);

    const auto measure = [&] {
      write_on_host();  // pulls every page back to the host
      return once_ms(work);
    };
    primer::report_bandwidth(label, primer::median_of(measure, 5), 2 * bytes);
  };

  std::printf("%zu bytes of managed memory\n", bytes);
  verify_and_time("pages on the host", launch);
  if (can_prefetch) {
    verify_and_time("pages on the host, prefetched", prefetch_and_launch);
  } else {
    std::puts("this system cannot prefetch");
  }
  primer::report_bandwidth("pages already on the GPU", primer::time_ms(launch), 2 * bytes);

  CHECK(cudaFree(values));
  return primer::verdict();
}
