// Exercises of a first CUDA course, whose times played no part in making the model.
// Those that share a first word do one job.
#include "bench.h"

constexpr int kM = 1 << 20;
constexpr int kTile = 16;
constexpr int kBlock = 256;

// Element-wise work and launch shapes.

__global__ void weighted_per_element(const float* a, const float* b, float* c, float w, int n) {
  const int i = INDEX;
  if (i < n) c[i] = w * a[i] + (1 - w) * b[i];
}

__global__ void weighted_grid_stride(const float* a, const float* b, float* c, float w, int n) {
  for (int i = INDEX; i < n; i += THREADS) c[i] = w * a[i] + (1 - w) * b[i];
}

__global__ void weighted_own_section(const float* a, const float* b, float* c, float w, int n) {
  const int each = (n + THREADS - 1) / THREADS, first = INDEX * each;
  for (int i = first; i < first + each && i < n; ++i) c[i] = w * a[i] + (1 - w) * b[i];
}

__global__ void countdown_values(int* values, int n) {
  const int i = INDEX;
  if (i < n) values[i] = n - i;
}

__global__ void subtract_doubles(const double* a, const double* b, double* c, int n) {
  const int i = INDEX;
  if (i < n) c[i] = a[i] - b[i];
}

__global__ void cubed_block_per_value(const float* in, float* out) {
  const float x = in[blockIdx.x];
  out[blockIdx.x] = x * x * x;
}

__global__ void halve_in_one_block(const float* in, float* out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] / 2;
}

__global__ void rot13_letters(const char* text, char* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  char c = text[i];
  if (c >= 'a' && c <= 'z') c = 'a' + (c - 'a' + 13) % 26;
  out[i] = c;
}

__global__ void backwards_in_place(float* values, int n) {
  const int i = INDEX;
  if (i >= n / 2) return;
  const float kept = values[i];
  values[i] = values[n - 1 - i];
  values[n - 1 - i] = kept;
}

// Float against double.

__global__ void bellcurve_double(const float* x, float* y, double mean, double sigma, int n) {
  const int i = INDEX;
  if (i < n) y[i] = exp(-0.5 * pow((x[i] - mean) / sigma, 2.0)) / (sigma * sqrt(2 * 3.14159265));
}

__global__ void bellcurve_float(const float* x, float* y, float mean, float sigma, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float z = (x[i] - mean) / sigma;
  y[i] = expf(-0.5F * z * z) / (sigma * sqrtf(2 * 3.14159265F));
}

__global__ void midpoints_for_pi(double* sums, int steps) {
  const double width = 1.0 / steps;
  double sum = 0;
  for (int i = INDEX; i < steps; i += THREADS) {
    const double x = (i + 0.5) * width;
    sum += 4 / (1 + x * x);
  }
  sums[INDEX] = sum * width;
}

// Divergence and coalescing.

__device__ float iterate_by_parity(float x, int i, int rounds) {
  if (i % 2 == 0) {
    for (int k = 0; k < rounds; ++k) x = sqrtf(x + 2);
  } else {
    for (int k = 0; k < rounds; ++k) x = 3.2F * x * (1 - x);
  }
  return x;
}

__global__ void alternate_by_thread(const float* in, float* out, int rounds) {
  const int i = INDEX;
  out[i] = iterate_by_parity(in[i], i, rounds);
}

// The first half of a block takes its even elements and the second half the odd ones.
__global__ void alternate_by_half_block(const float* in, float* out, int rounds) {
  const int t = threadIdx.x, half = blockDim.x / 2;
  const int i = blockIdx.x * blockDim.x + (t < half ? 2 * t : 2 * (t - half) + 1);
  out[i] = iterate_by_parity(in[i], i, rounds);
}

__global__ void factor_smallest(int* factors, int first, int n) {
  const int i = INDEX, number = first + i;
  if (i >= n) return;
  int factor = 2;
  while (factor * factor <= number && number % factor != 0) ++factor;
  factors[i] = factor * factor <= number ? factor : number;
}

__global__ void fractal_counts(int* counts, int width, int height, int limit) {
  const int col = INDEX, row = ROW;
  if (col >= width || row >= height) return;
  const float re = -2 + 3.0F * col / width, im = -1.2F + 2.4F * row / height;
  float x = 0, y = 0;
  int k = 0;
  for (; k < limit && x * x + y * y < 4; ++k) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  counts[row * width + col] = k;
}

struct Student {
  float homework, labs, midterm, exam, attendance, bonus;
};

__global__ void marks_structs(const Student* students, float* out, int n) {
  const int i = INDEX;
  if (i < n)
    out[i] = 0.2F * students[i].homework + 0.3F * students[i].midterm + 0.5F * students[i].exam;
}

__global__ void marks_arrays(const float* homework, const float* midterm, const float* exam,
                             float* out, int n) {
  const int i = INDEX;
  if (i < n) out[i] = 0.2F * homework[i] + 0.3F * midterm[i] + 0.5F * exam[i];
}

__global__ void decimate_samples(const float* in, float* out, int stride, int n) {
  const int i = INDEX;
  if (i < n) out[i] = in[i * stride];
}

__global__ void pick_by_index(const float* table, const unsigned* keys, float* out, int size,
                              int n) {
  const int i = INDEX;
  if (i < n) out[i] = table[keys[i] % size];
}

// Images.

__global__ void desaturate_photo(const unsigned char* rgb, unsigned char* grey, int width,
                                 int height) {
  const int col = INDEX, row = ROW, i = row * width + col;
  if (col < width && row < height)
    grey[i] = 0.299F * rgb[3 * i] + 0.587F * rgb[3 * i + 1] + 0.114F * rgb[3 * i + 2];
}

__global__ void blackwhite_at_level(const unsigned char* in, unsigned char* out, int level, int n) {
  const int i = INDEX;
  if (i < n) out[i] = in[i] > level ? 255 : 0;
}

__global__ void neighbourhood_mean(const unsigned char* in, unsigned char* out, int width,
                                   int height, int radius) {
  const int col = INDEX, row = ROW;
  if (col >= width || row >= height) return;
  int sum = 0, count = 0;
  for (int y = row - radius; y <= row + radius; ++y) {
    for (int x = col - radius; x <= col + radius; ++x) {
      if (y < 0 || y >= height || x < 0 || x >= width) continue;
      sum += in[y * width + x];
      ++count;
    }
  }
  out[row * width + col] = sum / count;
}

__global__ void portrait_from_landscape(const uchar4* in, uchar4* out, int width, int height) {
  const int col = INDEX, row = ROW;
  if (col < width && row < height) out[col * height + height - 1 - row] = in[row * width + col];
}

__global__ void outline_prewitt(const unsigned char* in, unsigned char* out, int width,
                                int height) {
  const int col = INDEX, row = ROW;
  if (col < 1 || row < 1 || col >= width - 1 || row >= height - 1) return;
  const int i = row * width + col;
  int across = 0, down = 0;
  for (int k = -1; k <= 1; ++k) {
    across += in[i + k * width + 1] - in[i + k * width - 1];
    down += in[i + width + k] - in[i - width + k];
  }
  out[i] = min(255, int(sqrtf(across * across + down * down)));
}

// Matrices.

__global__ void tablesum_x_is_column(const float* a, const float* b, float* c, int rows, int cols) {
  const int col = INDEX, row = ROW;
  if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

__global__ void tablesum_x_is_row(const float* a, const float* b, float* c, int rows, int cols) {
  const int row = INDEX, col = ROW;
  if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

__global__ void squaremul_naive(const float* a, const float* b, float* c, int n) {
  const int col = INDEX, row = ROW;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void squaremul_summing_in_memory(const float* a, const float* b, float* c, int n) {
  const int col = INDEX, row = ROW;
  if (row >= n || col >= n) return;
  c[row * n + col] = 0;
  for (int k = 0; k < n; ++k) c[row * n + col] += a[row * n + k] * b[k * n + col];
}

__global__ void squaremul_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, col = INDEX, row = ROW;
  float sum = 0;
  for (int base = 0; base < n; base += kTile) {
    left[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    right[y][x] = col < n && base + y < n ? b[(base + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void rowdot_thread_each(const float* matrix, const float* x, float* y, int rows,
                                   int cols) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < cols; ++k) sum += matrix[row * cols + k] * x[k];
  y[row] = sum;
}

// Leaves the sum of a block's values in the first of them.
__device__ void sum_by_halving(float* values) {
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) values[threadIdx.x] += values[threadIdx.x + stride];
  }
}

__global__ void rowdot_block_each(const float* matrix, const float* x, float* y, int cols) {
  extern __shared__ float sums[];
  float sum = 0;
  for (int k = threadIdx.x; k < cols; k += blockDim.x) sum += matrix[blockIdx.x * cols + k] * x[k];
  sums[threadIdx.x] = sum;
  sum_by_halving(sums);
  if (threadIdx.x == 0) y[blockIdx.x] = sums[0];
}

__global__ void rowstocols_naive(const float* in, float* out, int rows, int cols) {
  const int col = INDEX, row = ROW;
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

template <int kPitch>
__device__ void transpose_through_tile(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][kPitch];
  const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  __syncthreads();
  if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

__global__ void rowstocols_tile(const float* in, float* out, int rows, int cols) {
  transpose_through_tile<32>(in, out, rows, cols);
}

__global__ void rowstocols_padded(const float* in, float* out, int rows, int cols) {
  transpose_through_tile<33>(in, out, rows, cols);
}

__global__ void columnwise_mean(const float* matrix, float* means, int rows, int cols) {
  const int col = INDEX;
  if (col >= cols) return;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += matrix[row * cols + col];
  means[col] = sum / rows;
}

__global__ void rectangular_double_product(const double* a, const double* b, double* c, int rows,
                                           int inner, int cols) {
  const int col = INDEX, row = ROW;
  if (row >= rows || col >= cols) return;
  double sum = 0;
  for (int k = 0; k < inner; ++k) sum += a[row * inner + k] * b[k * cols + col];
  c[row * cols + col] = sum;
}

__global__ void compressed_rows_product(const int* starts, const int* cols, const float* values,
                                        const float* x, float* y, int rows) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[cols[k]];
  y[row] = sum;
}

// Reductions and scans.

__global__ void addup_neighbours(const float* in, float* total, int n) {
  __shared__ float sums[kBlock];
  const int t = threadIdx.x, i = INDEX;
  sums[t] = i < n ? in[i] : 0;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    if (t % (2 * stride) == 0) sums[t] += sums[t + stride];
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

__global__ void addup_halves(const float* in, float* total, int n) {
  __shared__ float sums[kBlock];
  const int i = INDEX;
  sums[threadIdx.x] = i < n ? in[i] : 0;
  sum_by_halving(sums);
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

__global__ void addup_coarsened(const float* in, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += in[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void scalarproduct_one_atomic_each(const float* a, const float* b, float* total, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(total, a[i] * b[i]);
}

__global__ void biggest_of_each_block(const int* in, int* out, int n) {
  __shared__ int best[512];
  const int t = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + t;
  best[t] = max(in[min(i, n - 1)], in[min(i + 512, n - 1)]);
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride && best[t + stride] > best[t]) best[t] = best[t + stride];
  }
  if (t == 0) out[blockIdx.x] = best[0];
}

__global__ void norm_by_thread_zero(const double* in, double* out, int n) {
  __shared__ double squares[kBlock];
  const int i = INDEX;
  squares[threadIdx.x] = i < n ? in[i] * in[i] : 0;
  __syncthreads();
  if (threadIdx.x != 0) return;
  double sum = 0;
  for (int k = 0; k < blockDim.x; ++k) sum += squares[k];
  out[blockIdx.x] = sum;
}

__global__ void subtotals_kogge_stone(const float* in, float* out, int n) {
  __shared__ float sums[512];
  const int t = threadIdx.x, i = INDEX;
  sums[t] = i < n ? in[i] : 0;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    const float before = t >= stride ? sums[t - stride] : 0;
    __syncthreads();
    sums[t] += before;
  }
  if (i < n) out[i] = sums[t];
}

__global__ void subtotals_brent_kung(const float* in, float* out, int n) {
  __shared__ float sums[512];
  const int t = threadIdx.x, i = blockIdx.x * 512 + t;
  sums[t] = i < n ? in[i] : 0;
  sums[t + 256] = i + 256 < n ? in[i + 256] : 0;
  for (int stride = 1; stride <= 256; stride *= 2) {
    __syncthreads();
    const int k = 2 * stride * (t + 1) - 1;
    if (k < 512) sums[k] += sums[k - stride];
  }
  for (int stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    const int k = 2 * stride * (t + 1) - 1;
    if (k + stride < 512) sums[k + stride] += sums[k];
  }
  __syncthreads();
  if (i < n) out[i] = sums[t];
  if (i + 256 < n) out[i + 256] = sums[t + 256];
}

__global__ void carry_into_sections(float* scanned, const float* carries, int n) {
  const int i = INDEX;
  if (i < n && blockIdx.x > 0) scanned[i] += carries[blockIdx.x - 1];
}

// Histograms and atomics.

__global__ void greylevels_global(const unsigned char* pixels, unsigned* bins, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&bins[pixels[i]], 1);
}

__device__ void count_in_shared(const unsigned char* pixels, unsigned* bins, int first, int end,
                                int step) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = first; i < end; i += step) atomicAdd(&counts[pixels[i]], 1);
  __syncthreads();
  if (counts[threadIdx.x] > 0) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

__global__ void greylevels_private_contiguous(const unsigned char* pixels, unsigned* bins, int each,
                                              int n) {
  const int first = INDEX * each;
  count_in_shared(pixels, bins, first, min(first + each, n), 1);
}

__global__ void greylevels_private_interleaved(const unsigned char* pixels, unsigned* bins, int n) {
  count_in_shared(pixels, bins, INDEX, n, THREADS);
}

__global__ void vowels_counted(const char* text, unsigned* count, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const char c = text[i];
  if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u') atomicAdd(count, 1);
}

__global__ void deciles_of_values(const float* values, unsigned* bins, int n) {
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&bins[int(values[i] * 10)], 1);
}

__global__ void sift_above(const float* in, float* kept, unsigned* count, float level, int n) {
  const int i = INDEX;
  if (i < n && in[i] > level) kept[atomicAdd(count, 1) % kM] = in[i];
}

__global__ void raindrops_in_circle(const unsigned* seeds, unsigned* hits, int drops) {
  unsigned state = seeds[INDEX], inside = 0;
  for (int k = 0; k < drops; ++k) {
    state = state * 1664525 + 1013904223;
    const float x = state / 4294967296.0F;
    state = state * 1664525 + 1013904223;
    const float y = state / 4294967296.0F;
    if (x * x + y * y <= 1) ++inside;
  }
  atomicAdd(hits, inside);
}

// Convolutions and stencils.

__constant__ float mask[5][5];

__global__ void soften_mask_in_global(const float* in, const float* weights, float* out, int width,
                                      int height) {
  const int col = INDEX, row = ROW;
  if (col >= width || row >= height) return;
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int k = 0; k < 5; ++k) {
      const int y = row + j - 2, x = col + k - 2;
      if (y >= 0 && y < height && x >= 0 && x < width)
        sum += weights[j * 5 + k] * in[y * width + x];
    }
  }
  out[row * width + col] = sum;
}

// A block of 32 by 32 loads an input tile and writes the inner 28 by 28.
__global__ void soften_tiled(const float* in, float* out, int width, int height) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  const int col = blockIdx.x * 28 + x - 2, row = blockIdx.y * 28 + y - 2;
  const bool inside = row >= 0 && row < height && col >= 0 && col < width;
  tile[y][x] = inside ? in[row * width + col] : 0;
  __syncthreads();
  if (!inside || x < 2 || x >= 30 || y < 2 || y >= 30) return;
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int k = 0; k < 5; ++k) sum += mask[j][k] * tile[y + j - 2][x + k - 2];
  }
  out[row * width + col] = sum;
}

// Both read an input that has kRadius more values at either end.
constexpr int kRadius = 7;

__global__ void windowsum_direct(const float* in, float* out) {
  const int i = INDEX + kRadius;
  float sum = 0;
  for (int k = -kRadius; k <= kRadius; ++k) sum += in[i + k];
  out[INDEX] = sum;
}

__global__ void windowsum_halo(const float* in, float* out) {
  __shared__ float tile[kBlock + 2 * kRadius];
  const int i = INDEX + kRadius, t = threadIdx.x + kRadius;
  tile[t] = in[i];
  if (threadIdx.x < kRadius) {
    tile[t - kRadius] = in[i - kRadius];
    tile[t + kBlock] = in[i + kBlock];
  }
  __syncthreads();
  float sum = 0;
  for (int k = -kRadius; k <= kRadius; ++k) sum += tile[t + k];
  out[INDEX] = sum;
}

__global__ void warmcube_per_cell(const float* in, float* out, int n) {
  const int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = 0.4F * in[i] +
           0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void warmcube_per_column(const float* in, float* out, int n) {
  const int x = INDEX, y = ROW, plane = n * n;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  float below = in[y * n + x], here = in[plane + y * n + x];
  for (int z = 1; z < n - 1; ++z) {
    const int i = z * plane + y * n + x;
    const float above = in[i + plane];
    out[i] = 0.4F * here + 0.1F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
    below = here;
    here = above;
  }
}

__global__ void membrane_relaxed(const double* in, double* out, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
}

// Final projects.

__global__ void attraction_all_pairs(const float4* bodies, float3* forces, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float3 force = {0, 0, 0};
  for (int j = 0; j < n; ++j) {
    const float x = bodies[j].x - bodies[i].x, y = bodies[j].y - bodies[i].y,
                z = bodies[j].z - bodies[i].z;
    const float distance = sqrtf(x * x + y * y + z * z + 1e-4F);
    const float pull = bodies[j].w / (distance * distance * distance);
    force = {force.x + pull * x, force.y + pull * y, force.z + pull * z};
  }
  forces[i] = force;
}

__global__ void locate_in_sorted(const int* sorted, const unsigned* keys, int* places, int size,
                                 int n) {
  const int i = INDEX;
  if (i >= n) return;
  const int key = keys[i] % sorted[size - 1];
  int low = 0, high = size;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[i] = low;
}

__global__ void placing_by_smaller_count(const float* in, float* sorted, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int place = 0;
  for (int j = 0; j < n; ++j) place += in[j] < in[i] || (in[j] == in[i] && j < i);
  sorted[place] = in[i];
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  const float *a = bench.in, *b = a + 8 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  float* out = bench.out;
  auto* ints = bench.out_as<int>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  const dim3 square(16, 16), wide(32, 8), large(32, 32);
  const auto blocks = [](int n, int block) { return (n + block - 1) / block; };
  const auto cover = [&](int x, int y, dim3 block) {
    return dim3(blocks(x, block.x), blocks(y, block.y));
  };

  constexpr int kLetters = 3000000, kStudents = 1500000, kRows = 120000, kSorted = 1000000;
  unsigned state = 2024;
  const auto below = [&](int limit) {
    state = state * 1664525 + 1013904223;
    return int((state >> 8) % limit);
  };
  int entries = 0, last = 0;
  unsigned* counters = Bench::upload<unsigned>(256, [] { return 0; });
  char* text = Bench::upload<char>(kLetters, [&] { return below(6) == 0 ? ' ' : 'a' + below(26); });
  int* starts = Bench::upload<int>(
      kRows + 1, [&, row = 0]() mutable { return row++ ? entries += 2 + below(21) : 0; });
  int* cols = Bench::upload<int>(entries, [&] { return below(kRows); });
  int* sorted = Bench::upload<int>(kSorted, [&] { return last += 1 + below(9); });
  std::vector<Student> students(kStudents);
  cudaMemcpy(students.data(), a, kStudents * sizeof(Student), cudaMemcpyDeviceToHost);
  const auto field = [&](float Student::* member) {
    return Bench::upload<float>(kStudents, [&, i = 0]() mutable { return students[i++].*member; });
  };
  float *homework = field(&Student::homework), *midterm = field(&Student::midterm),
        *exam = field(&Student::exam);
  cudaMemcpyToSymbol(mask, b, sizeof(mask), 0, cudaMemcpyDeviceToDevice);

  RUN(weighted_per_element, blocks(6000000, 256), 256, a, b, out, 0.3F, 6000000);
  RUN(weighted_grid_stride, 128, 256, a, b, out, 0.3F, 6000000);
  RUN(weighted_own_section, 256, 256, a, b, out, 0.3F, 6000000);
  RUN(countdown_values, blocks(10000000, 512), 512, ints, 10000000);
  RUN(subtract_doubles, 4096, 1024, d, e, doubles, 4 * kM);
  RUN(cubed_block_per_value, 65535, 1, a, out);
  RUN(halve_in_one_block, 1, 256, a, out, 250000);
  RUN(rot13_letters, blocks(kLetters, 128), 128, text, bench.out_as<char>(), kLetters);
  RUN(backwards_in_place, blocks(2500000, 256), 256, out, 5000000);
  RUN(bellcurve_double, blocks(2000000, 256), 256, a, out, 0.5, 0.15, 2000000);
  RUN(bellcurve_float, blocks(2000000, 256), 256, a, out, 0.5F, 0.15F, 2000000);
  RUN(midpoints_for_pi, 64, 256, doubles, 10000000);
  RUN(alternate_by_thread, 2048, 256, a, out, 40);
  RUN(alternate_by_half_block, 2048, 256, a, out, 40);
  RUN(factor_smallest, blocks(100000, 256), 256, ints, 2, 100000);
  RUN(fractal_counts, cover(1024, 768, square), square, ints, 1024, 768, 200);
  RUN(marks_structs, blocks(kStudents, 256), 256, reinterpret_cast<const Student*>(a), out,
      kStudents);
  RUN(marks_arrays, blocks(kStudents, 256), 256, homework, midterm, exam, out, kStudents);
  RUN(decimate_samples, blocks(1600000, 256), 256, a, out, 10, 1600000);
  RUN(pick_by_index, blocks(2000000, 256), 256, a, random, out, 3000000, 2000000);
  RUN(desaturate_photo, cover(2560, 1440, square), square, bytes, pixels, 2560, 1440);
  RUN(blackwhite_at_level, blocks(3840 * 2160, 1024), 1024, bytes, pixels, 127, 3840 * 2160);
  RUN(neighbourhood_mean, cover(1024, 768, square), square, bytes, pixels, 1024, 768, 3);
  RUN(portrait_from_landscape, cover(2048, 1365, square), square,
      reinterpret_cast<const uchar4*>(random), bench.out_as<uchar4>(), 2048, 1365);
  RUN(outline_prewitt, cover(1920, 1080, large), large, bytes, pixels, 1920, 1080);
  RUN(tablesum_x_is_column, cover(2000, 1500, large), large, a, b, out, 1500, 2000);
  RUN(tablesum_x_is_row, cover(1500, 2000, large), large, a, b, out, 1500, 2000);
  RUN(squaremul_naive, cover(500, 500, square), square, a, b, out, 500);
  RUN(squaremul_summing_in_memory, cover(500, 500, square), square, a, b, out, 500);
  RUN(squaremul_tiled, cover(500, 500, square), square, a, b, out, 500);
  RUN(rowdot_thread_each, blocks(3000, 128), 128, a, b, out, 3000, 2048);
  RUN_SHARED(rowdot_block_each, 3000, 128, 128 * sizeof(float), a, b, out, 2048);
  RUN(rowstocols_naive, cover(2048, 1600, large), large, a, out, 1600, 2048);
  RUN(rowstocols_tile, cover(2048, 1600, large), large, a, out, 1600, 2048);
  RUN(rowstocols_padded, cover(2048, 1600, large), large, a, out, 1600, 2048);
  RUN(columnwise_mean, blocks(4000, 256), 256, a, out, 1000, 4000);
  RUN(rectangular_double_product, cover(600, 300, large), large, d, e, doubles, 300, 256, 600);
  RUN(compressed_rows_product, blocks(kRows, 256), 256, starts, cols, a, b, out, kRows);
  RUN(addup_neighbours, blocks(2000000, kBlock), kBlock, a, out, 2000000);
  RUN(addup_halves, blocks(2000000, kBlock), kBlock, a, out, 2000000);
  RUN(addup_coarsened, 240, kBlock, a, out, 2000000);
  RUN(scalarproduct_one_atomic_each, blocks(100000, 256), 256, a, b, out, 100000);
  RUN(biggest_of_each_block, blocks(4000000, 1024), 512, reinterpret_cast<const int*>(random), ints,
      4000000);
  RUN(norm_by_thread_zero, 4096, kBlock, d, doubles, kM);
  RUN(subtotals_kogge_stone, blocks(1500000, 512), 512, a, out, 1500000);
  RUN(subtotals_brent_kung, blocks(1500000, 512), 256, a, out, 1500000);
  RUN(carry_into_sections, blocks(8000000, 1024), 1024, out, a, 8000000);
  RUN(greylevels_global, blocks(1600 * 1200, 256), 256, bytes, counters, 1600 * 1200);
  RUN(greylevels_private_contiguous, 125, 256, bytes, counters, 60, 1600 * 1200);
  RUN(greylevels_private_interleaved, 125, 256, bytes, counters, 1600 * 1200);
  RUN(vowels_counted, blocks(kLetters, 256), 256, text, counters, kLetters);
  RUN(deciles_of_values, 100, 512, a, counters, 500000);
  RUN(sift_above, 4096, 256, a, out, counters, 0.75F, kM);
  RUN(raindrops_in_circle, 256, 256, random, counters, 500);
  RUN(soften_mask_in_global, cover(1500, 1000, square), square, a, b, out, 1500, 1000);
  RUN(soften_tiled, cover(1500, 1000, dim3(28, 28)), large, a, out, 1500, 1000);
  RUN(windowsum_direct, 4 * kM / kBlock, kBlock, a, out);
  RUN(windowsum_halo, 4 * kM / kBlock, kBlock, a, out);
  RUN(warmcube_per_cell, dim3(20, 20, 20), dim3(8, 8, 8), a, out, 160);
  RUN(warmcube_per_column, cover(160, 160, wide), wide, a, out, 160);
  RUN(membrane_relaxed, cover(2000, 2000, square), square, d, doubles, 2000);
  RUN(attraction_all_pairs, 16, 128, reinterpret_cast<const float4*>(a), bench.out_as<float3>(),
      2048);
  RUN(locate_in_sorted, blocks(500000, 256), 256, sorted, random, ints, kSorted, 500000);
  RUN(placing_by_smaller_count, blocks(6000, 64), 64, a, out, 6000);
  for (void* memory :
       std::initializer_list<void*>{counters, text, starts, cols, sorted, homework, midterm, exam})
    cudaFree(memory);
  return bench.finish();
}
