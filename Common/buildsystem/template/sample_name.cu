// Sample title: square each element. Put the one idea of your sample in this line.
//
// Build: nvcc -std=c++17 -I../../Common sample_name.cu -o sample_name

#include <vector>

#include "helper.h"

__global__ void square(const float* in, float* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i];
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "out = in * in, with one thread for each element");
  const size_t n = options.size("size", 100'003, "elements in the vector");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  const size_t bytes = primer::bytes<float>(n);
  primer::require_memory(2 * bytes);
  const std::vector<float> in = primer::random_floats(n, options.seed());
  std::vector<float> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = in[i] * in[i];

  float* d_in = nullptr;
  float* d_out = nullptr;
  CHECK(cudaMalloc(&d_in, bytes));
  CHECK(cudaMalloc(&d_out, bytes));
  CHECK(cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_out, 0xff, bytes));  // NaN, so that a missed element cannot pass

  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  square<<<blocks, threads>>>(d_in, d_out, n);
  CHECK(cudaGetLastError());

  std::vector<float> out(n);
  CHECK(cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_out));

  // One multiplication is rounded in the same way on a CPU and a GPU: no tolerance is needed.
  return primer::verdict(primer::all_equal(out, expected));
}
