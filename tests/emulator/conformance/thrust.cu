// Thrust's sorts, scans and friends: large kernels whose blocks wait for one another.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstdio>

#include "digest.h"

struct ByLastDigit {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return a % 10 < b % 10; }
};
struct IsOdd {
  __host__ __device__ bool operator()(unsigned a) const { return a % 2 == 1; }
};

void show(const char* title, const thrust::device_vector<unsigned>& values) {
  std::vector<unsigned> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  std::printf("%-12s %zu values, %08x\n", title, copy.size(), digest(copy));
}

int main() {
  Random random;
  std::vector<unsigned> input(50'021);
  for (unsigned& value : input) value = static_cast<unsigned>(random());
  thrust::device_vector<unsigned> values(input.begin(), input.end());

  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  show("scan", values);
  thrust::sort(values.begin(), values.end());
  show("radix sort", values);
  thrust::stable_sort(values.begin(), values.end(), ByLastDigit{});
  show("merge sort", values);
  thrust::device_vector<unsigned> odd(values.size());
  odd.resize(thrust::copy_if(values.begin(), values.end(), odd.begin(), IsOdd{}) - odd.begin());
  show("copy_if", odd);
  std::printf("reduce       %u\n", thrust::reduce(odd.begin(), odd.end()));
}
