// A thread for each row, which scales first and finds the maximum and the sum in one pass.

static __global__ void online(const float* x, float* y, size_t rows, size_t columns, float scale) {
  const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;
  float top = x[0] * scale;
  float sum = 1;
  for (size_t i = 1; i < columns; ++i) {
    const float higher = fmaxf(top, x[i] * scale);
    sum = sum * __expf(top - higher) + __expf(x[i] * scale - higher);
    top = higher;
  }
  for (size_t i = 0; i < columns; ++i) y[i] = __expf(x[i] * scale - top) / sum;
}

void softmax(const float* scores, float* out, size_t rows, size_t columns, float temperature) {
  const auto blocks = static_cast<unsigned>(rows / 64 + 1);
  online<<<blocks, 64>>>(scores, out, rows, columns, 1 / temperature);
}
