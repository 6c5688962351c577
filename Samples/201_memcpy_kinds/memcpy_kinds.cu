// Kinds of copy: the five directions of cudaMemcpy, padded rows, and variables on the device.
//
// Build: nvcc -std=c++17 -I../../Common memcpy_kinds.cu -o memcpy_kinds

#include <cstdio>
#include <vector>

#include "helper.h"

// A symbol: a global variable that lives on the device. It needs no cudaMalloc.
__device__ int offset;

// A row starts `pitch` bytes after the one before. Bytes, not elements: hence the char*.
__global__ void add_offset(int* matrix, size_t pitch, size_t columns) {
  int* row = reinterpret_cast<int*>(reinterpret_cast<char*>(matrix) + blockIdx.x * pitch);
  for (size_t column = threadIdx.x; column < columns; column += blockDim.x) row[column] += offset;
}

// Each copy reads what the one before it wrote, so the data arrives only if all five work.
void relay(const std::vector<int>& original) {
  const size_t bytes = original.size() * sizeof(int);
  std::vector<int> staged(original.size(), -1);
  std::vector<int> arrived(original.size(), -1);
  int* d_all = nullptr;
  CHECK(cudaMalloc(&d_all, 3 * bytes));
  CHECK(cudaMemset(d_all, 0xff, 3 * bytes));
  // The host may do arithmetic on a device pointer, so long as it does not follow it.
  int* d_first = d_all;
  int* d_second = d_first + original.size();
  int* d_third = d_second + original.size();

  // As in an assignment, the destination comes first. The kind names the source first.
  CHECK(cudaMemcpy(staged.data(), original.data(), bytes, cudaMemcpyHostToHost));
  CHECK(cudaMemcpy(d_first, staged.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_second, d_first, bytes, cudaMemcpyDeviceToDevice));
  CHECK(cudaMemcpy(d_third, d_second, bytes, cudaMemcpyDefault));  // the addresses decide
  CHECK(cudaMemcpy(arrived.data(), d_third, bytes, cudaMemcpyDeviceToHost));

  CHECK(cudaFree(d_all));
  primer::expect(primer::all_equal(arrived, original), "relay");
  std::printf("relay:      %zu bytes came through all five kinds\n", bytes);
}

void pitched_and_symbol(const std::vector<int>& matrix, size_t rows, size_t columns) {
  const int amount = 1000;
  CHECK(cudaMemcpyToSymbol(offset, &amount, sizeof amount));  // the variable itself: no &

  // The host's rows are packed. The device's are padded, so that each starts at a round address.
  const size_t row_bytes = columns * sizeof(int);
  size_t pitch = 0;
  int* d_matrix = nullptr;
  CHECK(cudaMallocPitch(&d_matrix, &pitch, row_bytes, rows));
  CHECK(cudaMemcpy2D(d_matrix, pitch, matrix.data(), row_bytes, row_bytes, rows,
                     cudaMemcpyHostToDevice));
  add_offset<<<static_cast<unsigned>(rows), 128>>>(d_matrix, pitch, columns);
  CHECK(cudaGetLastError());
  std::vector<int> result(matrix.size(), -1);
  CHECK(cudaMemcpy2D(result.data(), row_bytes, d_matrix, pitch, row_bytes, rows,
                     cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_matrix));

  std::vector<int> expected = matrix;
  for (int& element : expected) element += amount;
  primer::expect(primer::all_equal(result, expected), "pitched matrix");
  std::printf("pitched:    %zu rows of %zu bytes lie %zu bytes apart\n", rows, row_bytes, pitch);

  int read_back = 0;
  CHECK(cudaMemcpyFromSymbol(&read_back, offset, sizeof read_back));
  primer::expect(read_back == amount, "the symbol does not hold what was copied to it");
  std::printf("symbol:     offset holds %d\n", read_back);
}

// A mistake on purpose. CUDA does not promise to catch it, so the answer is shown, not required.
void wrong_kind() {
  const int value = 1;
  int* d_value = nullptr;
  CHECK(cudaMalloc(&d_value, sizeof value));
  const cudaError_t status = cudaMemcpy(d_value, &value, sizeof value, cudaMemcpyDeviceToHost);
  cudaGetLastError();  // clear it, or the next launch's check would take the blame
  std::printf("wrong kind: %s\n", cudaGetErrorName(status));
  CHECK(cudaFree(d_value));
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "send a matrix through every kind of copy");
  const size_t rows = options.size("rows", 37, "rows of the matrix", INT32_MAX);
  const size_t columns = options.size("columns", 301, "columns of the matrix");
  options.finish();
  CHECK(cudaSetDevice(options.device()));

  primer::require_memory(3 * primer::bytes<int>(rows, columns));
  const auto matrix = primer::random_integers<int>(rows * columns, options.seed(), 0, 999);

  relay(matrix);
  pitched_and_symbol(matrix, rows, columns);
  wrong_kind();
  return primer::verdict();
}
