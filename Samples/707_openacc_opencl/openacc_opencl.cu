// One vector add in OpenACC, CUDA and OpenCL: the same steps, and who has to write them.
//
// Build: nvcc -std=c++17 -I../../Common -Xcompiler=-fopenacc,-foffload=disable openacc_opencl.cu
//   add_openacc.cpp add_opencl.cpp -lOpenCL -o openacc_opencl
// Needs: openacc opencl

#include <cmath>
#include <string>
#include <vector>

#include "helper.h"
#include "versions.h"

__global__ void add(const float* a, const float* b, float* sum, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

std::string add_with_cuda(const float* a, const float* b, float* sum, size_t n) {
  const size_t bytes = n * sizeof(float);
  float* d_a = nullptr;
  float* d_b = nullptr;
  float* d_sum = nullptr;
  CHECK(cudaMalloc(&d_a, bytes));
  CHECK(cudaMalloc(&d_b, bytes));
  CHECK(cudaMalloc(&d_sum, bytes));
  CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_sum, 0xff, bytes));

  const unsigned threads = 256;
  add<<<static_cast<unsigned>((n + threads - 1) / threads), threads>>>(d_a, d_b, d_sum, n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(sum, d_sum, bytes, cudaMemcpyDeviceToHost));
  for (float* buffer : {d_a, d_b, d_sum}) CHECK(cudaFree(buffer));

  int device = 0;
  cudaDeviceProp properties{};
  CHECK(cudaGetDevice(&device));
  CHECK(cudaGetDeviceProperties(&properties, device));
  return properties.name;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "sum = a + b in OpenACC, CUDA and OpenCL");
  const size_t n = options.size("size", 100'003, "elements in each vector");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  primer::require_memory(3 * primer::bytes<float>(n));
  const std::vector<float> a = primer::random_floats(n, options.seed());
  const std::vector<float> b = primer::random_floats(n, options.seed() + 1);
  std::vector<float> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = a[i] + b[i];

  const auto verify = [&](const char* name, auto version) {
    std::vector<float> sum(n, NAN);
    const std::string where = version(a.data(), b.data(), sum.data(), n);
    primer::expect(primer::all_equal(sum, expected), name);
    std::printf("%-8s is right, on %s\n", name, where.c_str());
  };
  verify("OpenACC", add_with_openacc);
  verify("CUDA", add_with_cuda);
  verify("OpenCL", add_with_opencl);
  return primer::verdict();
}
