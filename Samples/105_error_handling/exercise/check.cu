// The check of exercise 105. It is compiled apart from the answer, and linked with it.

#include "classroom/harness.h"

cudaError_t try_divide(const int* a, const int* b, int* quotient, size_t n, unsigned blocks,
                       unsigned threads);

constexpr size_t kSize = 2000;

static std::vector<int> random_operands(classroom::Case& test, int most) {
  return primer::random_integers<int>(kSize, test.seed(), 1, most);
}

// For the cases whose quotients do not matter.
static cudaError_t status_of(classroom::Case& test, const std::vector<int>& b, unsigned blocks,
                             unsigned threads) {
  return try_divide(test.input("a", random_operands(test, 9999)), test.input("b", b),
                    test.output<int>("quotient", kSize), kSize, blocks, threads);
}

static void check_success(classroom::Case& test, bool after_a_failure) {
  const std::vector<int> a = random_operands(test, 9999);
  const std::vector<int> b = random_operands(test, 99);
  std::vector<int> expected(kSize);
  for (size_t i = 0; i < kSize; ++i) expected[i] = a[i] / b[i];

  const int* d_a = test.input("a", a);
  const int* d_b = test.input("b", b);
  const auto quotient = test.output<int>("quotient", kSize);
  if (after_a_failure) {
    void* petabyte = nullptr;
    primer::expect(cudaMalloc(&petabyte, size_t{1} << 50) != cudaSuccess, "a petabyte was granted");
  }
  const cudaError_t status = try_divide(d_a, d_b, quotient, kSize, 8, 256);

  classroom::expect(status != cudaErrorMemoryAllocation,
                    "a good launch took the blame for the caller's earlier cudaMalloc");
  classroom::expect_success(status, "the launch was in order, but try_divide returned an error");
  cudaGetLastError();  // an answer may leave the caller's own error where it was
  classroom::expect_equal(quotient, expected);
  test.expect_traffic(2 * kSize * sizeof(int), kSize * sizeof(int));
}

static void check_refusal(classroom::Case& test, unsigned blocks, unsigned threads) {
  classroom::expect(status_of(test, random_operands(test, 99), blocks, threads) != cudaSuccess,
                    "try_divide returned cudaSuccess, but its launch was refused and nothing ran");
  classroom::expect(cudaGetLastError() == cudaSuccess,
                    "the refusal was returned but not cleared: the next launch will be blamed");
}

static void check_crash(classroom::Case& test) {
  std::vector<int> b = random_operands(test, 99);
  b[test.seed() % kSize] = 0;
  test.allow_crash();
  const cudaError_t status = status_of(test, b, 8, 256);
  const cudaError_t crash = cudaDeviceSynchronize();

  classroom::expect(crash != cudaSuccess, "the kernel no longer crashes on a zero divisor");
  classroom::expect(status != cudaSuccess,
                    "try_divide returned cudaSuccess, but its kernel crashed: did it wait?");
  classroom::expect(status == crash,
                    primer::format("try_divide returned %s, but the crash was %s",
                                   cudaGetErrorName(status), cudaGetErrorName(crash)));
}

int main(int argc, char** argv) {
  classroom::Cases cases;
  cases.add("a good launch", check_success, false);
  cases.add("a block of 2000 threads", check_refusal, 1u, 2000u);
  cases.add("a grid of no blocks", check_refusal, 0u, 256u);
  cases.add("a good launch after a failed cudaMalloc", check_success, true);
  cases.add("a zero divisor", check_crash);
  return cases.run(argc, argv);
}
