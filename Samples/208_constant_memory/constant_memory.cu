// Constant memory: fast when a whole warp reads one address, and slow when its threads differ.
//
// Build: nvcc -std=c++17 -I../../Common constant_memory.cu -o constant_memory

#include <cfloat>
#include <cstdio>
#include <string>
#include <vector>

#include "helper.h"

constexpr int kSide = 7;
constexpr int kTaps = kSide * kSide;  // weights in a filter
constexpr int kMaxFilters = 32;

__constant__ float constant_weights[kTaps * kMaxFilters];

enum class Memory { kGlobal, kConstant };

// Column x uses filter x % kFilters, so a warp wants kFilters different weights at each tap. The
// input is kSide - 1 wider and taller than the output, so that every window is whole.
template <Memory kMemory, int kFilters>
__global__ void convolve(const float* in, const float* global_weights, float* out, size_t width,
                         size_t height) {
  const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t y = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int filter = static_cast<int>(x % kFilters);
  float sum = 0;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const int w = (row * kSide + column) * kFilters + filter;
      const float weight = kMemory == Memory::kConstant ? constant_weights[w] : global_weights[w];
      sum += weight * in[(y + row) * (width + kSide - 1) + x + column];
    }
  }
  out[y * width + x] = sum;
}

std::vector<double> convolve_on_cpu(const float* in, const float* weights, size_t filters,
                                    size_t width, size_t height) {
  std::vector<double> out(width * height);
  for (size_t i = 0; i < out.size(); ++i) {
    const size_t x = i % width;
    const float* window = in + i / width * (width + kSide - 1) + x;
    const float* filter = weights + x % filters;
    double sum = 0;
    for (size_t tap = 0; tap < kTaps; ++tap) {
      const double pixel = window[tap / kSide * (width + kSide - 1) + tap % kSide];
      sum += pixel * filter[tap * filters];
    }
    out[i] = sum;
  }
  return out;
}

template <int kFilters>
void compare_memories(const std::vector<float>& in, size_t width, size_t height, uint64_t seed) {
  static_assert(kFilters <= kMaxFilters);
  const std::vector<float> weights = primer::random_floats(size_t{kTaps} * kFilters, seed);
  const auto expected = convolve_on_cpu(in.data(), weights.data(), kFilters, width, height);

  const size_t in_bytes = in.size() * sizeof(float);
  const size_t weight_bytes = weights.size() * sizeof(float);
  const size_t out_bytes = width * height * sizeof(float);
  float* d_in = nullptr;
  float* d_weights = nullptr;
  float* d_out = nullptr;
  CHECK(cudaMalloc(&d_in, in_bytes));
  CHECK(cudaMalloc(&d_weights, weight_bytes));
  CHECK(cudaMalloc(&d_out, out_bytes));
  CHECK(cudaMemcpy(d_in, in.data(), in_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_weights, weights.data(), weight_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpyToSymbol(constant_weights, weights.data(), weight_bytes));

  const dim3 block(32, 8);  // a warp is 32 neighbouring columns of one row
  const dim3 grid(static_cast<unsigned>((width + block.x - 1) / block.x),
                  static_cast<unsigned>((height + block.y - 1) / block.y));
  const auto verify_and_time = [&](const char* memory, auto kernel) {
    const std::string label = primer::format("filters: %2d, in %s memory", kFilters, memory);
    const auto launch = [&] {
      kernel<<<grid, block>>>(d_in, d_weights, d_out, width, height);
      CHECK(cudaGetLastError());
    };
    CHECK(cudaMemset(d_out, 0xff, out_bytes));
    launch();
    std::vector<float> out(width * height);
    CHECK(cudaMemcpy(out.data(), d_out, out_bytes, cudaMemcpyDeviceToHost));
    // No term is negative, so each tap's rounding costs less than FLT_EPSILON of the final sum.
    primer::expect(primer::all_close(out, expected, kTaps * FLT_EPSILON), label);
    primer::report_bandwidth(label, primer::time_ms(launch), in_bytes + out_bytes);
  };
  verify_and_time("global", convolve<Memory::kGlobal, kFilters>);
  verify_and_time("constant", convolve<Memory::kConstant, kFilters>);

  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_weights));
  CHECK(cudaFree(d_out));
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "filter an image with weights in global or constant memory");
  const size_t width = options.size("width", primer::emulated() ? 67 : 1921, "columns", 65'535);
  const size_t height = options.size("height", primer::emulated() ? 45 : 1081, "rows", 65'535);
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  const size_t in_pixels = (width + kSide - 1) * (height + kSide - 1);
  primer::require_memory(primer::bytes<float>(in_pixels + width * height));
  const std::vector<float> in = primer::random_floats(in_pixels, options.seed());

  std::printf("%zu x %zu pixels, %d x %d weights in a filter\n", width, height, kSide, kSide);
  compare_memories<1>(in, width, height, options.seed() + 1);
  compare_memories<4>(in, width, height, options.seed() + 2);
  compare_memories<32>(in, width, height, options.seed() + 3);
  return primer::verdict();
}
