// Error handling: a refused launch is silent, a crashed kernel is reported late, and a crash
// sticks. This program makes its errors on purpose.
//
// Build: nvcc -std=c++17 -I../../Common error_handling.cu -o error_handling

#include <cstdio>
#include <string>
#include <vector>

#include "helper.h"

__global__ void square(const int* numbers, int* squares, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) squares[i] = numbers[i] * numbers[i];
}

// __trap() is the device's abort(): it kills the kernel, as a bad address would.
__global__ void give_up() { __trap(); }

// Prints a status where CHECK would stop at it.
cudaError_t show(const char* call, cudaError_t status) {
  std::printf("  %-24s %s\n", call, cudaGetErrorName(status));
  return status;
}

void refuse_a_launch(uint64_t seed) {
  const unsigned n = 2000;
  const size_t bytes = n * sizeof(int);
  const std::vector<int> numbers = primer::random_integers<int>(n, seed, 1, 99);
  std::vector<int> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = numbers[i] * numbers[i];

  int* d_numbers = nullptr;
  int* d_squares = nullptr;
  CHECK(cudaMalloc(&d_numbers, bytes));
  CHECK(cudaMalloc(&d_squares, bytes));
  CHECK(cudaMemcpy(d_numbers, numbers.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_squares, 0, bytes));  // what fresh memory often holds; no square here is 0

  std::puts("1. A block of 2000 threads, where 1024 is the limit");
  std::vector<int> squares(n);
  square<<<1, n>>>(d_numbers, d_squares, n);
  show("cudaDeviceSynchronize", cudaDeviceSynchronize());
  show("cudaMemcpy", cudaMemcpy(squares.data(), d_squares, bytes, cudaMemcpyDeviceToHost));
  std::printf("  %d squared is %d\n", numbers[0], squares[0]);
  // The code is cudaErrorInvalidConfiguration or cudaErrorInvalidValue, by CUDA version.
  const cudaError_t refusal = show("cudaGetLastError", cudaGetLastError());
  const cudaError_t afterwards = show("cudaGetLastError again", cudaGetLastError());
  primer::expect(refusal != cudaSuccess, "the oversized block was accepted");
  primer::expect(afterwards == cudaSuccess, "reading the launch error did not clear it");

  std::puts("2. The same work in blocks of 256: no harm was done");
  square<<<(n + 255) / 256, 256>>>(d_numbers, d_squares, n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(squares.data(), d_squares, bytes, cudaMemcpyDeviceToHost));
  std::printf("  %d squared is %d\n", numbers[0], squares[0]);
  primer::expect(primer::all_equal(squares, expected), "squares");

  CHECK(cudaFree(d_numbers));
  CHECK(cudaFree(d_squares));
}

// This must come last: no CUDA call works after it.
void crash_a_kernel(const std::string& how) {
  std::puts("3. A kernel that starts, then crashes");
  if (how == "trap") {
    give_up<<<1, 1>>>();
  } else {
    square<<<1, 1>>>(nullptr, nullptr, 1);
  }
  show("cudaGetLastError", cudaGetLastError());
  const cudaError_t crash = show("cudaDeviceSynchronize", cudaDeviceSynchronize());
  primer::expect(crash != cudaSuccess, "the crash was not reported");

  std::puts("4. Innocent calls after the crash");
  show("cudaGetLastError", cudaGetLastError());
  int* d_innocent = nullptr;
  const cudaError_t later = show("cudaMalloc", cudaMalloc(&d_innocent, sizeof(int)));
  primer::expect(later == crash, "the crash did not stick");
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv,
                          "make CUDA errors on purpose, and see which call reports them");
  const std::string how = options.choice("crash", {"trap", "null"}, "what kills the last kernel");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  refuse_a_launch(options.seed());
  crash_a_kernel(how);
  return primer::verdict();
}
