// Thrust and CUB: filter an array without writing a kernel, first briefly and then quickly.
//
// Build: nvcc -std=c++17 -I../../Common thrust_cub.cu -o thrust_cub

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <climits>
#include <cub/device/device_select.cuh>
#include <exception>
#include <iterator>
#include <vector>

#include "helper.h"

// The only device code here. Both libraries compile it into kernels of their own.
struct IsEven {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 0; }
};

constexpr int kUnwritten = -1;

void verify(const char* name, const thrust::device_vector<int>& d_kept, size_t count,
            std::vector<int> expected) {
  primer::expect(count == expected.size(), primer::format("%s kept %zu elements, expected %zu",
                                                          name, count, expected.size()));
  std::vector<int> kept(d_kept.size());
  thrust::copy(d_kept.begin(), d_kept.end(), kept.begin());
  expected.resize(kept.size(), kUnwritten);  // what lies past the last one must be untouched
  primer::expect(primer::all_equal(kept, expected), name);
}

// Each call allocates scratch memory, launches, waits for the count, and frees the scratch.
double filter_with_thrust(const thrust::device_vector<int>& d_in,
                          const std::vector<int>& expected) {
  thrust::device_vector<int> d_kept(d_in.size(), kUnwritten);
  const auto filter = [&] {
    return thrust::copy_if(d_in.begin(), d_in.end(), d_kept.begin(), IsEven{});
  };
  verify("Thrust", d_kept, filter() - d_kept.begin(), expected);
  return primer::time_ms(filter);
}

// Each call only launches. The scratch memory is ours, and the count stays on the device.
double filter_with_cub(const thrust::device_vector<int>& d_in, const std::vector<int>& expected) {
  thrust::device_vector<int> d_kept(d_in.size(), kUnwritten);
  thrust::device_vector<int> d_count(1, kUnwritten);
  void* d_scratch = nullptr;
  size_t scratch_bytes = 0;
  const auto filter = [&] {
    CHECK(cub::DeviceSelect::If(d_scratch, scratch_bytes, d_in.data().get(), d_kept.data().get(),
                                d_count.data().get(), static_cast<int>(d_in.size()), IsEven{}));
  };
  filter();  // with a null pointer for scratch, it does nothing but set scratch_bytes
  CHECK(cudaMalloc(&d_scratch, scratch_bytes));
  filter();
  verify("CUB", d_kept, d_count[0], expected);
  const double ms = primer::time_ms(filter);
  CHECK(cudaFree(d_scratch));
  return ms;
}

int main(int argc, char** argv) try {
  primer::Options options(argc, argv, "Keep the even numbers, in order, with Thrust and with CUB");
  const size_t n =
      options.size("size", primer::emulated() ? 20'003 : 30'000'001, "elements to filter", INT_MAX);
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  primer::require_memory(2 * primer::bytes<int>(n));
  const std::vector<int> in = primer::random_integers<int>(n, options.seed(), 0, 1'000'000);
  std::vector<int> expected;
  std::copy_if(in.begin(), in.end(), std::back_inserter(expected), IsEven{});
  std::printf("%zu of %zu elements are even\n", expected.size(), n);

  const thrust::device_vector<int> d_in = in;  // cudaMalloc and cudaMemcpy now, cudaFree later
  const size_t bytes_moved = primer::bytes<int>(n + expected.size());
  primer::report_bandwidth("thrust::copy_if", filter_with_thrust(d_in, expected), bytes_moved);
  primer::report_bandwidth("cub::DeviceSelect::If", filter_with_cub(d_in, expected), bytes_moved);
  return primer::verdict();
} catch (const std::exception& error) {
  primer::fail(error.what());  // Thrust returns no status: it throws
}
