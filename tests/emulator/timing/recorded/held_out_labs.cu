// Lab exercises of a first CUDA course, whose times played no part in making the model.
// Those that share a first word do one job.
#include "bench.h"

constexpr int kM = 1 << 20;
constexpr int kBlock = 256;
constexpr int kTile = 16;
constexpr int kMask = 9;
constexpr int kBins = 1024;

__constant__ float mask_1d[kMask];

// Vectors.

__global__ void vsum_one_each(const float* a, const float* b, float* c, int n) {
  int i = INDEX;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void vsum_grid_stride(const float* a, const float* b, float* c, int n) {
  for (int i = INDEX; i < n; i += THREADS) c[i] = a[i] + b[i];
}

__global__ void vsum_adjacent_pairs(const float* a, const float* b, float* c, int n) {
  int i = 2 * INDEX;
  if (i < n) c[i] = a[i] + b[i];
  if (i + 1 < n) c[i + 1] = a[i + 1] + b[i + 1];
}

__global__ void daxpy_in_place(double alpha, const double* x, double* y, int n) {
  int i = INDEX;
  if (i < n) y[i] = alpha * x[i] + y[i];
}

__global__ void hypotenuses(const float* a, const float* b, float* c, int n) {
  int i = INDEX;
  if (i < n) c[i] = sqrt(pow(a[i], 2) + pow(b[i], 2));
}

__global__ void cyclic_shift(const int* in, int* out, int n, int by) {
  int i = INDEX;
  if (i < n) out[(i + by) % n] = in[i];
}

__global__ void lookup_first_match(const int* in, int* position, int n, int key) {
  int i = INDEX;
  if (i < n && in[i] == key) atomicMin(position, i);
}

// Matrices.

__global__ void msub_by_element(const float* a, const float* b, float* c, int rows, int cols) {
  int col = INDEX, row = ROW;
  if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] - b[row * cols + col];
}

__global__ void msub_rows_in_x(const float* a, const float* b, float* c, int rows, int cols) {
  int row = INDEX, col = ROW;
  if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] - b[row * cols + col];
}

__global__ void msub_by_column(const float* a, const float* b, float* c, int rows, int cols) {
  int col = INDEX;
  if (col >= cols) return;
  for (int r = 0; r < rows; ++r) c[r * cols + col] = a[r * cols + col] - b[r * cols + col];
}

__global__ void identity_fill(float* a, int n) {
  int col = INDEX, row = ROW;
  if (row < n && col < n) a[row * n + col] = row == col ? 1.0F : 0.0F;
}

__global__ void symmetric_part(const double* a, double* s, int n) {
  int col = INDEX, row = ROW;
  if (row < n && col < n) s[row * n + col] = (a[row * n + col] + a[col * n + row]) / 2;
}

__global__ void stochastic_rows(const float* a, float* p, int rows, int cols) {
  int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int j = 0; j < cols; ++j) sum += a[row * cols + j];
  for (int j = 0; j < cols; ++j) p[row * cols + j] = a[row * cols + j] / sum;
}

__global__ void kronecker(const float* a, const float* b, float* c, int n, int m) {
  int col = INDEX, row = ROW, side = n * m;
  if (row < side && col < side)
    c[row * side + col] = a[row / m * n + col / m] * b[row % m * m + col % m];
}

__global__ void transp_direct(const float* in, float* out, int rows, int cols) {
  int x = INDEX, y = ROW;
  if (x < cols && y < rows) out[x * rows + y] = in[y * cols + x];
}

__global__ void transp_square_blocks(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][32];
  int x = INDEX, y = ROW;
  if (x < cols && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * cols + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x;
  y = blockIdx.x * 32 + threadIdx.y;
  if (x < rows && y < cols) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void transp_padded_strips(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][33];
  int tx = threadIdx.x, x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
  for (int j = threadIdx.y; j < 32; j += blockDim.y)
    if (x0 + tx < cols && y0 + j < rows) tile[j][tx] = in[(y0 + j) * cols + x0 + tx];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += blockDim.y)
    if (y0 + tx < rows && x0 + j < cols) out[(x0 + j) * rows + y0 + tx] = tile[tx][j];
}

// Products.

__global__ void mmul_basic(const float* a, const float* b, float* c, int m, int k, int n) {
  int col = INDEX, row = ROW;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

__global__ void mmul_rows_in_x(const float* a, const float* b, float* c, int m, int k, int n) {
  int row = INDEX, col = ROW;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

__global__ void mmul_tiled(const float* a, const float* b, float* c, int m, int k, int n) {
  __shared__ float as[kTile][kTile], bs[kTile][kTile];
  int tx = threadIdx.x, ty = threadIdx.y, col = INDEX, row = ROW;
  float sum = 0;
  for (int t = 0; t < k; t += kTile) {
    as[ty][tx] = row < m && t + tx < k ? a[row * k + t + tx] : 0;
    bs[ty][tx] = col < n && t + ty < k ? b[(t + ty) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

__global__ void dgemm_summing_in_result(const double* a, const double* b, double* c, int n) {
  int col = INDEX, row = ROW;
  if (row >= n || col >= n) return;
  c[row * n + col] = 0;
  for (int i = 0; i < n; ++i) c[row * n + col] += a[row * n + i] * b[i * n + col];
}

__global__ void ata_product(const float* a, float* c, int rows, int cols) {
  int j = INDEX, i = ROW;
  if (i >= cols || j >= cols) return;
  float sum = 0;
  for (int r = 0; r < rows; ++r) sum += a[r * cols + i] * a[r * cols + j];
  c[i * cols + j] = sum;
}

__global__ void mvprod_thread(const float* a, const float* x, float* y, int rows, int cols) {
  int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int j = 0; j < cols; ++j) sum += a[row * cols + j] * x[j];
  y[row] = sum;
}

__global__ void mvprod_warp(const float* a, const float* x, float* y, int rows, int cols) {
  int row = INDEX / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int j = lane; j < cols; j += 32) sum += a[row * cols + j] * x[j];
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void iterate_dense_jacobi(const double* a, const double* b, const double* x,
                                     double* next, int n) {
  int i = INDEX;
  if (i >= n) return;
  double sigma = 0;
  for (int j = 0; j < n; ++j)
    if (j != i) sigma += a[i * n + j] * x[j];
  next[i] = (b[i] - sigma) / (a[i * n + i] + n);
}

// Reductions.

__global__ void arraysum_divergent(const float* in, float* sums, int n) {
  __shared__ float part[kBlock];
  int t = threadIdx.x, i = INDEX;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

__global__ void arraysum_strided_index(const float* in, float* sums, int n) {
  __shared__ float part[kBlock];
  int t = threadIdx.x, i = INDEX;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    int at = 2 * s * t;
    if (at < blockDim.x) part[at] += part[at + s];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

__global__ void arraysum_two_loads(const float* in, float* sums, int n) {
  extern __shared__ float partial[];
  int t = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + t;
  partial[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s) partial[t] += partial[t + s];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void dotprod_all_atomic(const double* a, const double* b, double* result, int n) {
  int i = INDEX;
  if (i < n) atomicAdd(result, a[i] * b[i]);
}

__global__ void dotprod_block_cache(const double* a, const double* b, double* result, int n) {
  __shared__ double cache[kBlock];
  int t = threadIdx.x;
  double sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += a[i] * b[i];
  cache[t] = sum;
  __syncthreads();
  for (int s = kBlock / 2; s > 0; s /= 2) {
    if (t < s) cache[t] += cache[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(result, cache[0]);
}

__global__ void frobenius_squared(const float* a, float* result, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += a[i] * a[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(result, sum);
}

__global__ void argmin_of_blocks(const float* in, int* where, int n) {
  __shared__ float value[512];
  __shared__ int index[512];
  int t = threadIdx.x, i = INDEX;
  value[t] = i < n ? in[i] : 1e30F;
  index[t] = i;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s && value[t + s] < value[t]) {
      value[t] = value[t + s];
      index[t] = index[t + s];
    }
    __syncthreads();
  }
  if (t == 0) where[blockIdx.x] = index[0];
}

__global__ void colmax_per_thread(const int* a, int* largest, int rows, int cols) {
  int col = INDEX;
  if (col >= cols) return;
  int best = a[col];
  for (int r = 1; r < rows; ++r) best = max(best, a[r * cols + col]);
  largest[col] = best;
}

__global__ void multiples_counted(const unsigned* in, unsigned* count, int n, unsigned of) {
  int i = INDEX;
  if (i < n && in[i] % of == 0) atomicAdd(count, 1);
}

__global__ void halves_added(const double* in, double* out, int half) {
  int i = INDEX;
  if (i < half) out[i] = in[i] + in[i + half];
}

// Scans.

__global__ void inscan_hillis_steele(const float* in, float* out, int n) {
  __shared__ float s[1024];
  int t = threadIdx.x, i = INDEX;
  s[t] = i < n ? in[i] : 0;
  for (int d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    float left = t >= d ? s[t - d] : 0;
    __syncthreads();
    s[t] += left;
  }
  if (i < n) out[i] = s[t];
}

__global__ void inscan_work_efficient(const float* in, float* out, int n) {
  __shared__ float s[1024];
  int t = threadIdx.x, i = blockIdx.x * 1024 + t;
  s[t] = i < n ? in[i] : 0;
  s[t + 512] = i + 512 < n ? in[i + 512] : 0;
  for (int d = 1; d <= 512; d *= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * d - 1;
    if (at < 1024) s[at] += s[at - d];
  }
  for (int d = 256; d > 0; d /= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * d - 1;
    if (at + d < 1024) s[at + d] += s[at];
  }
  __syncthreads();
  if (i < n) out[i] = s[t];
  if (i + 512 < n) out[i + 512] = s[t + 512];
}

__global__ void scanstep_in_global(const unsigned* in, unsigned* out, int n, int offset) {
  int i = INDEX;
  if (i < n) out[i] = i >= offset ? in[i] + in[i - offset] : in[i];
}

__global__ void exclusive_by_resumming(const float* in, float* out, int n) {
  int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < i; ++j) sum += in[j];
  out[i] = sum;
}

__global__ void pack_flagged(const float* in, const int* positions, float* out, int n) {
  int i = INDEX;
  if (i < n && positions[i + 1] != positions[i]) out[positions[i]] = in[i];
}

// Histograms.

__global__ void hist_global_bins(const unsigned* in, unsigned* bins, int n) {
  int i = INDEX;
  if (i < n) atomicAdd(&bins[in[i] % kBins], 1);
}

__global__ void hist_thread_chunks(const unsigned* in, unsigned* bins, int n) {
  int chunk = (n + THREADS - 1) / THREADS, first = INDEX * chunk;
  for (int i = first; i < min(first + chunk, n); ++i) atomicAdd(&bins[in[i] % kBins], 1);
}

__global__ void hist_privatised(const unsigned* in, unsigned* bins, int n) {
  __shared__ unsigned mine[kBins];
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) mine[b] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&mine[in[i] % kBins], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) atomicAdd(&bins[b], mine[b]);
}

__global__ void alphabet_in_fours(const unsigned char* text, unsigned* bins, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    int letter = text[i] % 128 - 'a';
    if (letter >= 0 && letter < 26) atomicAdd(&bins[letter / 4], 1);
  }
}

// Convolutions and images.

__global__ void conv1d_basic(const float* in, const float* mask, float* out, int n, int width) {
  int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < width; ++j) {
    int at = i - width / 2 + j;
    if (at >= 0 && at < n) sum += in[at] * mask[j];
  }
  out[i] = sum;
}

__global__ void conv1d_tiled(const float* in, float* out, int n) {
  __shared__ float s[kBlock + kMask - 1];
  int t = threadIdx.x, i = INDEX, left = i - kMask / 2;
  s[t] = left >= 0 && left < n ? in[left] : 0;
  if (t < kMask - 1) s[t + kBlock] = left + kBlock < n ? in[left + kBlock] : 0;
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < kMask; ++j) sum += s[t + j] * mask_1d[j];
  if (i < n) out[i] = sum;
}

__global__ void conv2d_basic(const float* in, const float* mask, float* out, int w, int h) {
  int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int i = -2; i <= 2; ++i)
    for (int j = -2; j <= 2; ++j)
      if (y + i >= 0 && y + i < h && x + j >= 0 && x + j < w)
        sum += in[(y + i) * w + x + j] * mask[(i + 2) * 5 + j + 2];
  out[y * w + x] = sum;
}

__global__ void conv2d_input_tile(const float* in, const float* __restrict__ mask, float* out,
                                  int w, int h) {
  __shared__ float s[kTile + 4][kTile + 4];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * kTile + tx, y = blockIdx.y * kTile + ty;
  s[ty][tx] = x >= 2 && x - 2 < w && y >= 2 && y - 2 < h ? in[(y - 2) * w + x - 2] : 0;
  __syncthreads();
  if (tx >= kTile || ty >= kTile || x >= w || y >= h) return;
  float sum = 0;
  for (int i = 0; i < 5; ++i)
    for (int j = 0; j < 5; ++j) sum += s[ty + i][tx + j] * mask[i * 5 + j];
  out[y * w + x] = sum;
}

__global__ void greyscale_from_rgb(const unsigned char* rgb, unsigned char* grey, int w, int h) {
  int x = INDEX, y = ROW, i = y * w + x;
  if (x < w && y < h) grey[i] = 0.21 * rgb[3 * i] + 0.71 * rgb[3 * i + 1] + 0.07 * rgb[3 * i + 2];
}

__global__ void meanblur_rgb(const unsigned char* in, unsigned char* out, int w, int h, int r) {
  int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  for (int c = 0; c < 3; ++c) {
    int sum = 0, count = 0;
    for (int i = y - r; i <= y + r; ++i)
      for (int j = x - r; j <= x + r; ++j)
        if (i >= 0 && i < h && j >= 0 && j < w) {
          sum += in[3 * (i * w + j) + c];
          ++count;
        }
    out[3 * (y * w + x) + c] = sum / count;
  }
}

// Stencils.

__global__ void rod_heat_step(const double* u, double* next, int n, double r) {
  int i = INDEX;
  if (i > 0 && i < n - 1) next[i] = u[i] + r * (u[i - 1] - 2 * u[i] + u[i + 1]);
}

__global__ void poisson_global(const float* u, const float* f, float* next, int n) {
  int x = INDEX, y = ROW, i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
    next[i] = 0.25F * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - f[i]);
}

// n is a multiple of kTile.
__global__ void poisson_shared(const float* u, const float* f, float* next, int n) {
  __shared__ float s[kTile + 2][kTile + 2];
  int x = INDEX, y = ROW, i = y * n + x, tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  s[ty][tx] = u[i];
  if (tx == 1 && x > 0) s[ty][0] = u[i - 1];
  if (tx == kTile && x < n - 1) s[ty][kTile + 1] = u[i + 1];
  if (ty == 1 && y > 0) s[0][tx] = u[i - n];
  if (ty == kTile && y < n - 1) s[kTile + 1][tx] = u[i + n];
  __syncthreads();
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
    next[i] = 0.25F * (s[ty][tx - 1] + s[ty][tx + 1] + s[ty - 1][tx] + s[ty + 1][tx] - f[i]);
}

__global__ void volume_stencil(const float* u, float* out, int n) {
  int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  out[i] = u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n] - 6 * u[i];
}

// Sparse products.

__global__ void sparsemv_csr(const int* starts, const int* columns, const float* values,
                             const float* x, float* y, int rows) {
  int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
  y[row] = sum;
}

__global__ void sparsemv_csr_warps(const int* starts, const int* columns, const float* values,
                                   const float* x, float* y, int rows) {
  int row = INDEX / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[columns[j]];
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void sparsemv_coo(const int* row_of, const int* columns, const float* values,
                             const float* x, float* y, int entries) {
  int j = INDEX;
  if (j < entries) atomicAdd(&y[row_of[j]], values[j] * x[columns[j]]);
}

__global__ void banded_product(const float* diagonals, const float* x, float* y, int n, int half) {
  int row = INDEX;
  if (row >= n) return;
  float sum = 0;
  for (int d = -half; d <= half; ++d)
    if (row + d >= 0 && row + d < n) sum += diagonals[(d + half) * n + row] * x[row + d];
  y[row] = sum;
}

// Sorting.

__global__ void enumsort_global(const int* in, int* out, int n) {
  int i = INDEX;
  if (i >= n) return;
  int key = in[i], rank = 0;
  for (int j = 0; j < n; ++j)
    if (in[j] < key || (in[j] == key && j < i)) ++rank;
  out[rank] = key;
}

// n is a multiple of kBlock.
__global__ void enumsort_tiled(const int* in, int* out, int n) {
  __shared__ int s[kBlock];
  int i = INDEX, key = in[i], rank = 0;
  for (int first = 0; first < n; first += kBlock) {
    s[threadIdx.x] = in[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < kBlock; ++j)
      if (s[j] < key || (s[j] == key && first + j < i)) ++rank;
    __syncthreads();
  }
  out[rank] = key;
}

__global__ void network_stage(const int* in, int* out, int j, int k) {
  int i = INDEX, partner = i ^ j;
  if (partner < i) return;
  int a = in[i], b = in[partner];
  bool swap = (i & k) == 0 ? a > b : a < b;
  out[i] = swap ? b : a;
  out[partner] = swap ? a : b;
}

__global__ void oddeven_in_shared(const int* in, int* out) {
  __shared__ int s[kBlock];
  int t = threadIdx.x;
  s[t] = in[INDEX];
  __syncthreads();
  for (int phase = 0; phase < kBlock; ++phase) {
    if (t % 2 == phase % 2 && t + 1 < kBlock && s[t] > s[t + 1]) {
      int larger = s[t];
      s[t] = s[t + 1];
      s[t + 1] = larger;
    }
    __syncthreads();
  }
  out[INDEX] = s[t];
}

// Merges in[0, n) with in[n, 2n): each element finds its place by a search of the other half.
__global__ void corank_merge(const int* in, int* out, int n) {
  int i = INDEX;
  if (i >= 2 * n) return;
  const int* other = i < n ? in + n : in;
  int key = in[i], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (other[middle] < key || (i >= n && other[middle] == key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[(i < n ? i : i - n) + low] = key;
}

__global__ void bitflags_for_radix(const unsigned* keys, unsigned* flags, int n, int bit) {
  int i = INDEX;
  if (i < n) flags[i] = (keys[i] >> bit) & 1;
}

__global__ void subarrays_by_selection(const int* in, int* out, int arrays, int length) {
  int id = INDEX;
  if (id >= arrays) return;
  int* mine = out + id * length;
  for (int i = 0; i < length; ++i) mine[i] = in[id * length + i];
  for (int i = 0; i < length - 1; ++i) {
    int least = i;
    for (int j = i + 1; j < length; ++j)
      if (mine[j] < mine[least]) least = j;
    int first = mine[i];
    mine[i] = mine[least];
    mine[least] = first;
  }
}

static int blocks(int n, int size) { return (n + size - 1) / size; }

static dim3 cover(int x, int y, dim3 block) { return dim3(blocks(x, block.x), blocks(y, block.y)); }

static int* to_device(const std::vector<int>& values) {
  size_t i = 0;
  return Bench::upload<int>(values.size(), [&] { return values[i++]; });
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const float *a = bench.in, *b = a + 8 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  float* out = bench.out;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  const unsigned* random = bench.random;
  const auto* numbers = reinterpret_cast<const int*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const dim3 square(16, 16), large(32, 32), wide(32, 8), small(8, 8);

  unsigned state = 2024;
  const auto below = [&](int limit) {
    state = state * 1664525 + 1013904223;
    return static_cast<int>((state >> 8) % limit);
  };
  constexpr int kRows = 60000, kFlags = 2500000, kRun = 400000;
  std::vector<int> host_starts{0}, host_rows, host_columns, host_positions{0}, host_runs;
  for (int row = 0; row < kRows; ++row) {
    for (int left = 4 + below(45); left > 0; --left) {
      host_rows.push_back(row);
      host_columns.push_back(below(kRows));
    }
    std::sort(host_columns.begin() + host_starts.back(), host_columns.end());
    host_starts.push_back(static_cast<int>(host_columns.size()));
  }
  for (int i = 0; i < kFlags; ++i) host_positions.push_back(host_positions[i] + (below(10) < 4));
  for (int i = 0; i < 2 * kRun; ++i)
    host_runs.push_back(i % kRun ? host_runs.back() + below(21) : 0);
  const int entries = host_starts.back();
  int *starts = to_device(host_starts), *row_of = to_device(host_rows);
  int *columns = to_device(host_columns), *positions = to_device(host_positions);
  int* runs = to_device(host_runs);
  cudaMemcpyToSymbol(mask_1d, b, sizeof(mask_1d), 0, cudaMemcpyDeviceToDevice);

  RUN(vsum_one_each, blocks(5000000, 256), 256, a, b, out, 5000000);
  RUN(vsum_grid_stride, 128, 256, a, b, out, 5000000);
  RUN(vsum_adjacent_pairs, blocks(2500000, 512), 512, a, b, out, 5000000);
  RUN(daxpy_in_place, blocks(4000000, 128), 128, 2.5, d, doubles, 4000000);
  RUN(hypotenuses, blocks(1000000, 256), 256, a, b, out, 1000000);
  RUN(cyclic_shift, blocks(3000000, 1024), 1024, numbers, ints, 3000000, 12345);
  RUN(lookup_first_match, 4 * kM / 512, 512, numbers, ints, 4 * kM, 42);
  RUN(msub_by_element, cover(2000, 1500, square), square, a, b, out, 1500, 2000);
  RUN(msub_rows_in_x, cover(1500, 2000, square), square, a, b, out, 1500, 2000);
  RUN(msub_by_column, blocks(2000, 128), 128, a, b, out, 1500, 2000);
  RUN(identity_fill, cover(3000, 3000, large), large, out, 3000);
  RUN(symmetric_part, cover(1400, 1400, square), square, d, doubles, 1400);
  RUN(stochastic_rows, blocks(5000, 256), 256, a, out, 5000, 300);
  RUN(kronecker, cover(1500, 1500, square), square, a, b, out, 50, 30);
  RUN(transp_direct, cover(2400, 1600, square), square, a, out, 1600, 2400);
  RUN(transp_square_blocks, cover(2400, 1600, large), large, a, out, 1600, 2400);
  RUN(transp_padded_strips, cover(2400, 1600, large), wide, a, out, 1600, 2400);
  RUN(mmul_basic, cover(520, 500, square), square, a, b, out, 500, 400, 520);
  RUN(mmul_rows_in_x, cover(500, 520, square), square, a, b, out, 500, 400, 520);
  RUN(mmul_tiled, cover(520, 500, square), square, a, b, out, 500, 400, 520);
  RUN(dgemm_summing_in_result, cover(300, 300, large), large, d, e, doubles, 300);
  RUN(ata_product, cover(200, 200, small), small, a, out, 1000, 200);
  RUN(mvprod_thread, blocks(3000, 128), 128, a, b, out, 3000, 2048);
  RUN(mvprod_warp, blocks(3000, 8), 256, a, b, out, 3000, 2048);
  RUN(iterate_dense_jacobi, blocks(1200, 64), 64, d, e, e + kM, doubles, 1200);
  RUN(arraysum_divergent, 2 * kM / kBlock, kBlock, a, out, 2 * kM);
  RUN(arraysum_strided_index, 2 * kM / kBlock, kBlock, a, out, 2 * kM);
  RUN_SHARED(arraysum_two_loads, kM / 128, 128, 128 * sizeof(float), a, out, 2 * kM);
  RUN(dotprod_all_atomic, blocks(200000, 256), 256, d, e, doubles, 200000);
  RUN(dotprod_block_cache, 32, kBlock, d, e, doubles, 200000);
  RUN(frobenius_squared, 1024, 256, a, out, 4000 * 4000);
  RUN(argmin_of_blocks, blocks(1500000, 512), 512, a, ints, 1500000);
  RUN(colmax_per_thread, blocks(4000, 256), 256, numbers, ints, 1000, 4000);
  RUN(multiples_counted, blocks(2000000, 256), 256, random, words, 2000000, 7);
  RUN(inscan_hillis_steele, blocks(1500000, 1024), 1024, a, out, 1500000);
  RUN(inscan_work_efficient, blocks(1500000, 1024), 512, a, out, 1500000);
  RUN(scanstep_in_global, 4 * kM / 256, 256, random, words, 4 * kM, 64);
  RUN(exclusive_by_resumming, blocks(10000, 256), 256, a, out, 10000);
  RUN(pack_flagged, blocks(kFlags, 512), 512, a, positions, out, kFlags);
  RUN(hist_global_bins, blocks(3000000, 256), 256, random, words, 3000000);
  RUN(hist_thread_chunks, 64, 256, random, words, 3000000);
  RUN(hist_privatised, 240, 512, random, words, 3000000);
  RUN(alphabet_in_fours, 256, 256, bytes, words, 1000000);
  RUN(conv1d_basic, blocks(2000000, kBlock), kBlock, a, b, out, 2000000, kMask);
  RUN(conv1d_tiled, blocks(2000000, kBlock), kBlock, a, out, 2000000);
  RUN(conv2d_basic, cover(1280, 960, square), square, a, b, out, 1280, 960);
  RUN(conv2d_input_tile, cover(1280, 960, square), dim3(20, 20), a, b, out, 1280, 960);
  RUN(greyscale_from_rgb, cover(2560, 1440, large), large, bytes, pixels, 2560, 1440);
  RUN(meanblur_rgb, cover(800, 600, square), square, bytes, pixels, 800, 600, 2);
  RUN(rod_heat_step, blocks(1000000, 256), 256, d, doubles, 1000000, 0.4);
  RUN(poisson_global, cover(2000, 2000, square), square, a, b, out, 2000);
  RUN(poisson_shared, cover(2000, 2000, square), square, a, b, out, 2000);
  RUN(volume_stencil, dim3(19, 19, 19), dim3(8, 8, 8), a, out, 150);
  RUN(sparsemv_csr, blocks(kRows, 256), 256, starts, columns, a, b, out, kRows);
  RUN(sparsemv_csr_warps, blocks(kRows, 4), 128, starts, columns, a, b, out, kRows);
  RUN(sparsemv_coo, blocks(entries, 256), 256, row_of, columns, a, b, out, entries);
  RUN(banded_product, blocks(700000, 256), 256, a, b, out, 700000, 5);
  RUN(enumsort_global, 6144 / kBlock, kBlock, numbers, ints, 6144);
  RUN(enumsort_tiled, 6144 / kBlock, kBlock, numbers, ints, 6144);
  RUN(network_stage, 4 * kM / 512, 512, numbers, ints, 8, 1024);
  RUN(oddeven_in_shared, 400, kBlock, numbers, ints);
  RUN(corank_merge, blocks(2 * kRun, 256), 256, runs, ints, kRun);
  RUN(bitflags_for_radix, 2 * kM / 1024, 1024, random, words, 2 * kM, 5);
  RUN(subarrays_by_selection, blocks(20000, 128), 128, numbers, ints, 20000, 24);
  RUN(halves_added, blocks(2 * kM, 256), 256, d, doubles, 2 * kM);
  for (int* array : {starts, row_of, columns, positions, runs}) cudaFree(array);
  return bench.finish();
}
