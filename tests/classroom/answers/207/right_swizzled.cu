// Tiles of the output, a thread for each element, and an exclusive or in place of the padding.

static __global__ void quarter(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int out_left = blockIdx.x * 32;
  const int out_top = blockIdx.y * 32;
  if (out_left + y < rows && out_top + x < columns) {
    tile[x][y ^ x] = in[(rows - 1 - out_left - y) * columns + out_top + x];
  }
  __syncthreads();
  if (out_left + x < rows && out_top + y < columns) {
    out[(out_top + y) * rows + out_left + x] = tile[y][x ^ y];
  }
}

void rotate_clockwise(const float* in, float* out, size_t rows, size_t columns) {
  const int height = static_cast<int>(rows);
  const int width = static_cast<int>(columns);
  quarter<<<dim3((height + 31) / 32, (width + 31) / 32), dim3(32, 32)>>>(in, out, height, width);
}
