// The module that the host program loads: C = A * B, for row-major matrices of any shape.

constexpr unsigned kTile = 16;

// The host is compiled separately and cannot see kTile, so the module publishes it.
__device__ unsigned tile_side = kTile;

// A block computes one tile of C. Tiles are numbered along x alone, as a grid's y ends at 65535.
extern "C" __global__ void matmul(const float* a, const float* b, float* c, size_t rows,
                                  size_t columns, size_t depth) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const size_t tiles_across = (columns + kTile - 1) / kTile;
  const size_t row = blockIdx.x / tiles_across * kTile + y;
  const size_t column = blockIdx.x % tiles_across * kTile + x;

  float sum = 0;
  for (size_t start = 0; start < depth; start += kTile) {
    // Past an edge, load zero: it adds nothing, and every thread still reaches the barriers.
    a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
    b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // nobody refills a tile that another thread is still reading
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}
