// A solution to exercise 201.

#include "helper.h"

__device__ int d_bias;

// A block for each row.
__global__ void weigh(int* matrix, size_t pitch, const int* weights, size_t columns) {
  int* row = reinterpret_cast<int*>(reinterpret_cast<char*>(matrix) + blockIdx.x * pitch);
  for (size_t column = threadIdx.x; column < columns; column += blockDim.x) {
    row[column] = row[column] * weights[column] + d_bias;
  }
}

// The three pointers are to host memory.
void weigh_columns(const int* matrix, const int* weights, int bias, int* result, size_t rows,
                   size_t columns) {
  const size_t row_bytes = columns * sizeof(int);
  size_t pitch = 0;
  int* d_matrix = nullptr;
  int* d_weights = nullptr;
  CHECK(cudaMallocPitch(&d_matrix, &pitch, row_bytes, rows));
  CHECK(cudaMalloc(&d_weights, row_bytes));

  // Each pointer is followed by its own pitch, and the host's rows are packed.
  CHECK(cudaMemcpy2D(d_matrix, pitch, matrix, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_weights, weights, row_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpyToSymbol(d_bias, &bias, sizeof bias));

  weigh<<<static_cast<unsigned>(rows), 128>>>(d_matrix, pitch, d_weights, columns);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy2D(result, row_bytes, d_matrix, pitch, row_bytes, rows, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_matrix));
  CHECK(cudaFree(d_weights));
}
