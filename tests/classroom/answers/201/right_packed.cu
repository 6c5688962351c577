// No pitch and no symbol: one packed buffer, and copies that work out their own direction.

#include "helper.h"

static __global__ void apply(int* data, size_t n, size_t columns, int bias) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) data[i] = data[i] * data[n + i % columns] + bias;
}

void weigh_columns(const int* matrix, const int* weights, int bias, int* result, size_t rows,
                   size_t columns) {
  const size_t n = rows * columns;
  int* data = nullptr;
  CHECK(cudaMalloc(&data, (n + columns) * sizeof(int)));
  CHECK(cudaMemcpy(data, matrix, n * sizeof(int), cudaMemcpyDefault));
  CHECK(cudaMemcpy(data + n, weights, columns * sizeof(int), cudaMemcpyDefault));
  apply<<<static_cast<unsigned>(n / 64 + 1), 64>>>(data, n, columns, bias);
  CHECK(cudaMemcpy(result, data, n * sizeof(int), cudaMemcpyDefault));
  CHECK(cudaFree(data));
}
