// wmma in each shape, type and layout, and ldmatrix. Small whole numbers keep the sums exact.
#include <cuda_bf16.h>
#include <mma.h>

#include <cstdio>

#include "device_array.h"

namespace wmma = nvcuda::wmma;
using wmma::col_major;
using wmma::row_major;

constexpr int kStride = 48;
constexpr int kElements = 32 * kStride;

// After the product come the accumulator's registers as they lie, which programs do rely on.
template <int M, int N, int K, class Use, class In, class Sum, class LayoutA, class LayoutB>
__global__ void multiply(const In* a, const In* b, const Sum* c, Sum* out, wmma::layout_t layout) {
  __shared__ __align__(32) In staged[kElements];
  for (unsigned i = threadIdx.x; i < kElements; i += 32) staged[i] = b[i];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, M, N, K, Use, LayoutA> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Use, LayoutB> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sum;
  wmma::load_matrix_sync(left, a, kStride);
  wmma::load_matrix_sync(right, staged, kStride);
  wmma::load_matrix_sync(sum, c, kStride, layout);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(out, sum, kStride, layout);
  if constexpr (M == N) {
    for (int i = 0; i < sum.num_elements; ++i) out[kElements + 32 * i + threadIdx.x] = sum.x[i];
  }
}

template <class T>
std::vector<T> small_numbers(Random& random) {
  std::vector<T> values(kElements);
  for (T& value : values) value = static_cast<T>(static_cast<float>(random() % 7) - 3);
  return values;
}

template <int M, int N, int K, class In, class Sum, class Use = In>
void show(const char* title) {
  Random random;
  const DeviceArray<In> a(small_numbers<In>(random));
  const DeviceArray<In> b(small_numbers<In>(random));
  const DeviceArray<Sum> c(small_numbers<Sum>(random));
  const DeviceArray<Sum> first(kElements + 256);
  const DeviceArray<Sum> second(kElements + 256);
  multiply<M, N, K, Use, In, Sum, row_major, col_major>
      <<<1, 32>>>(a.data(), b.data(), c.data(), first.data(), wmma::mem_row_major);
  multiply<M, N, K, Use, In, Sum, col_major, row_major>
      <<<1, 32>>>(a.data(), b.data(), c.data(), second.data(), wmma::mem_col_major);
  std::printf("%2dx%2dx%2d %-14s %08x %08x\n", M, N, K, title, digest(first.read()),
              digest(second.read()));
}

__global__ void load_matrices(int* out) {
  __shared__ __align__(16) unsigned short rows[32][24];
  for (unsigned i = 0; i < 24; ++i) rows[threadIdx.x][i] = threadIdx.x * 24 + i;
  __syncwarp();
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(&rows[threadIdx.x * 5 % 32][8]));
  unsigned r[7];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(r[4]), "=r"(r[5])
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1+16];"
               : "=r"(r[6])
               : "r"(row)
               : "memory");
  unsigned folded = 0;
  for (const unsigned word : r) folded = 31 * folded + word;
  out[threadIdx.x] = static_cast<int>(folded);
}

int main() {
  show<16, 16, 16, __half, float>("half, float");
  show<32, 8, 16, __half, float>("half, float");
  show<8, 32, 16, __half, __half>("half, half");
  show<16, 16, 16, __half, __half>("half, half");
  show<16, 16, 16, __nv_bfloat16, float>("bfloat16");
  show<8, 32, 16, __nv_bfloat16, float>("bfloat16");
  show<16, 16, 8, float, float, wmma::precision::tf32>("tf32");
  show<16, 16, 16, signed char, int>("int8");
  show<32, 8, 16, signed char, int>("int8");
  show<8, 8, 4, double, double>("double");
  show_each_thread("ldmatrix", load_matrices, 1, 32);
}
