// Puzzle, diary and hobby kernels, whose times played no part in making the model.
// Those that share a first word do one job.
#include <cuda_fp16.h>

#include <cfloat>

#include "bench.h"

constexpr int kM = 1 << 20;

__device__ inline float next_uniform(unsigned& state) {
  state = state * 1664525U + 1013904223U;
  return (state >> 8) / 16777216.0F;
}
// Both need blocks of 256 threads, and give every thread the result.
__device__ inline float block_sum(float value) {
  __shared__ float part[256];
  part[threadIdx.x] = value;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }
  return part[0];
}
__device__ inline float block_max(float value) {
  __shared__ float part[256];
  const int t = threadIdx.x;
  part[t] = value;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] = fmaxf(part[t], part[t + step]);
    __syncthreads();
  }
  return part[0];
}

// First attempts and their improved versions.

__global__ void rectify_one_each(const float* in, float* out, int n) {
  const int i = INDEX;
  if (i < n) out[i] = fmaxf(0.0F, in[i]);
}
__global__ void rectify_own_range(const float* in, float* out, int n) {
  const int count = (n + THREADS - 1) / THREADS, first = INDEX * count;
  for (int i = first; i < min(first + count, n); ++i) out[i] = fmaxf(0.0F, in[i]);
}
__global__ void rectify_float4(const float4* in, float4* out, int quads) {
  const int i = INDEX;
  if (i >= quads) return;
  const float4 v = in[i];
  out[i] = make_float4(fmaxf(0.0F, v.x), fmaxf(0.0F, v.y), fmaxf(0.0F, v.z), fmaxf(0.0F, v.w));
}

__global__ void negative_per_byte(unsigned char* rgba, int pixels) {
  const int i = INDEX;
  if (i < 4 * pixels && i % 4 != 3) rgba[i] = 255 - rgba[i];
}
__global__ void negative_per_pixel(unsigned char* rgba, int pixels) {
  const int i = INDEX;
  if (i >= pixels) return;
  for (int c = 0; c < 3; ++c) rgba[4 * i + c] = 255 - rgba[4 * i + c];
}
__global__ void negative_packed(unsigned* rgba, int pixels) {
  for (int i = INDEX; i < pixels; i += THREADS) rgba[i] ^= 0xFFFFFF;
}

__global__ void times_naive(const float* a, const float* b, float* c, int m, int n, int depth) {
  const int row = INDEX, col = ROW;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * n + col];
  c[row * n + col] = sum;
}
__global__ void times_tiled(const float* a, const float* b, float* c, int m, int n, int depth) {
  __shared__ float left[16][16], right[16][16];
  const int x = threadIdx.x, y = threadIdx.y, row = ROW, col = INDEX;
  float sum = 0;
  for (int at = 0; at < depth; at += 16) {
    left[y][x] = row < m && at + x < depth ? a[row * depth + at + x] : 0;
    right[y][x] = col < n && at + y < depth ? b[(at + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}
__global__ void times_eight_rows(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ float left[64][8], right[8][64];
  const int t = threadIdx.x, x = t % 64, y = t / 64, top = blockIdx.y * 64,
            col = blockIdx.x * 64 + x;
  float sums[8] = {};
  for (int at = 0; at < depth; at += 8) {
    left[t / 8][t % 8] = a[(top + t / 8) * depth + at + t % 8];
    right[y][x] = b[(at + y) * n + col];
    __syncthreads();
    for (int k = 0; k < 8; ++k)
      for (int r = 0; r < 8; ++r) sums[r] += left[y * 8 + r][k] * right[k][x];
    __syncthreads();
  }
  for (int r = 0; r < 8; ++r) c[(top + y * 8 + r) * n + col] = sums[r];
}

__global__ void xpose_direct(const float* in, float* out, int rows, int cols) {
  const int x = INDEX, y = ROW;
  if (x < cols && y < rows) out[x * rows + y] = in[y * cols + x];
}
__global__ void xpose_unpadded_tile(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[32][32];
  int x = INDEX, y = ROW;
  if (x < cols && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * cols + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  if (x < rows && y < cols) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void slide_into_output(const float* in, const float* taps, float* out, int n,
                                  int width) {
  const int i = INDEX;
  if (i >= n) return;
  out[i] = 0;
  for (int k = 0; k < width; ++k) out[i] += in[i + k] * taps[k];
}
__global__ void slide_in_register(const float* in, const float* taps, float* out, int n,
                                  int width) {
  const int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += in[i + k] * taps[k];
  out[i] = sum;
}
__global__ void slide_shared(const float* in, const float* taps, float* out, int n, int width) {
  extern __shared__ float staged[];
  float* const window = staged + width;
  const int t = threadIdx.x, first = blockIdx.x * blockDim.x;
  for (int k = t; k < width; k += blockDim.x) staged[k] = taps[k];
  for (int k = t; k < blockDim.x + width - 1; k += blockDim.x)
    window[k] = first + k < n + width - 1 ? in[first + k] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += window[t + k] * staged[k];
  if (first + t < n) out[first + t] = sum;
}

__global__ void addup_atomic_per_thread(const float* in, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += in[i];
  atomicAdd(total, sum);
}
__global__ void addup_tree(const float* in, float* total, int n) {
  const float sum = block_sum(INDEX < n ? in[INDEX] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
__global__ void addup_float4_shuffles(const float4* in, float* total, int quads) {
  __shared__ float warps[32];
  const int t = threadIdx.x;
  float sum = 0;
  for (int i = INDEX; i < quads; i += THREADS) {
    const float4 v = in[i];
    sum += v.x + v.y + v.z + v.w;
  }
  sum = warp_sum(sum);
  if (t % 32 == 0) warps[t / 32] = sum;
  __syncthreads();
  if (t >= 32) return;
  sum = warp_sum(t < blockDim.x / 32 ? warps[t] : 0);
  if (t == 0) atomicAdd(total, sum);
}

__global__ void smax_whole_row_each(const float* in, float* out, int cols) {
  const float* const row = in + blockIdx.y * cols;
  const int col = INDEX;
  if (col >= cols) return;
  float top = -FLT_MAX, sum = 0;
  for (int k = 0; k < cols; ++k) top = fmaxf(top, row[k]);
  for (int k = 0; k < cols; ++k) sum += expf(row[k] - top);
  out[blockIdx.y * cols + col] = expf(row[col] - top) / sum;
}
__global__ void smax_thread_per_row(const float* in, float* out, int rows, int cols) {
  if (INDEX >= rows) return;
  const int first = INDEX * cols;
  float top = -FLT_MAX, sum = 0;
  for (int k = 0; k < cols; ++k) top = fmaxf(top, in[first + k]);
  for (int k = 0; k < cols; ++k) sum += out[first + k] = expf(in[first + k] - top);
  for (int k = 0; k < cols; ++k) out[first + k] /= sum;
}
__global__ void smax_block_per_row(const float* in, float* out, int cols) {
  in += blockIdx.x * cols, out += blockIdx.x * cols;
  float top = -FLT_MAX, sum = 0;
  for (int k = threadIdx.x; k < cols; k += blockDim.x) top = fmaxf(top, in[k]);
  top = block_max(top);
  for (int k = threadIdx.x; k < cols; k += blockDim.x) sum += expf(in[k] - top);
  sum = block_sum(sum);
  for (int k = threadIdx.x; k < cols; k += blockDim.x) out[k] = expf(in[k] - top) / sum;
}

__global__ void occurrences_atomic(const int* in, int* count, int n, int wanted) {
  const int i = INDEX;
  if (i < n && in[i] == wanted) atomicAdd(count, 1);
}
__global__ void occurrences_per_warp(const int* in, int* count, int n, int wanted) {
  int mine = 0;
  for (int i = INDEX; i < n; i += THREADS) mine += in[i] == wanted;
  for (int step = 16; step > 0; step /= 2) mine += __shfl_down_sync(~0U, mine, step);
  if (threadIdx.x % 32 == 0) atomicAdd(count, mine);
}

__global__ void frequencies_global(const int* in, int* bins, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}
__global__ void frequencies_shared(const int* in, int* bins, int n, int bin_count) {
  extern __shared__ int counts[];
  for (int k = threadIdx.x; k < bin_count; k += blockDim.x) counts[k] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&counts[in[i]], 1);
  __syncthreads();
  for (int k = threadIdx.x; k < bin_count; k += blockDim.x) atomicAdd(&bins[k], counts[k]);
}

__global__ void unitrows_threads(const float* in, float* out, int rows, int cols) {
  const size_t row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (size_t k = 0; k < cols; ++k) sum += in[row * cols + k] * in[row * cols + k];
  for (size_t k = 0; k < cols; ++k)
    out[row * cols + k] = in[row * cols + k] / (sqrtf(sum) + 1e-10F);
}
__global__ void unitrows_warps(const float* in, float* out, int cols) {
  const int first = INDEX / 32 * cols, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < cols; k += 32) sum += in[first + k] * in[first + k];
  const float scale = rsqrtf(__shfl_sync(~0U, warp_sum(sum), 0));
  for (int k = lane; k < cols; k += 32) out[first + k] = in[first + k] * scale;
}

__global__ void soften_weights_each_time(const float* in, float* out, int w, int h, int radius,
                                         float sigma) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h)
        sum += in[(y + dy) * w + x + dx] * expf(-(dx * dx + dy * dy) / (2 * sigma * sigma));
  out[y * w + x] = sum / (6.2831853F * sigma * sigma);
}
__constant__ float kBell[5] = {0.0540F, 0.2420F, 0.3989F, 0.2420F, 0.0540F};
__global__ void soften_tile(const float* in, float* out, int w, int h) {
  __shared__ float tile[20][20];
  for (int j = threadIdx.y; j < 20; j += 16)
    for (int i = threadIdx.x; i < 20; i += 16) {
      const int x = blockIdx.x * 16 + i - 2, y = blockIdx.y * 16 + j - 2;
      tile[j][i] = x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0;
    }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 5; ++j)
    for (int i = 0; i < 5; ++i) sum += tile[threadIdx.y + j][threadIdx.x + i] * kBell[j] * kBell[i];
  if (INDEX < w && ROW < h) out[ROW * w + INDEX] = sum;
}

__global__ void neighbour_global(const float* points, int* nearest, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float best = FLT_MAX;
  for (int j = 0; j < n; ++j) {
    if (j == i) continue;
    float squared = 0;
    for (int c = 0; c < 3; ++c)
      squared += (points[3 * i + c] - points[3 * j + c]) * (points[3 * i + c] - points[3 * j + c]);
    if (squared < best) best = squared, nearest[i] = j;
  }
}
__global__ void neighbour_tiled(const float3* points, int* nearest, int n) {
  __shared__ float3 tile[128];
  const int i = INDEX;
  const float3 me = points[i];
  float best = FLT_MAX;
  int found = -1;
  for (int at = 0; at < n; at += 128) {
    tile[threadIdx.x] = points[at + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      const float x = me.x - tile[j].x, y = me.y - tile[j].y, z = me.z - tile[j].z;
      const float squared = x * x + y * y + z * z;
      if (squared < best && at + j != i) best = squared, found = at + j;
    }
    __syncthreads();
  }
  nearest[i] = found;
}

__global__ void bestwindow_each(const int* in, int* best, int starts, int width) {
  const int i = INDEX;
  if (i >= starts) return;
  int sum = 0;
  for (int k = 0; k < width; ++k) sum += in[i + k];
  atomicMax(best, sum);
}
__global__ void bestwindow_rolling(const int* in, int* best, int starts, int width) {
  const int first = INDEX * 32;
  if (first >= starts) return;
  int sum = 0;
  for (int k = 0; k < width; ++k) sum += in[first + k];
  int top = sum;
  for (int i = first + 1; i < min(first + 32, starts); ++i) {
    sum += in[i + width - 1] - in[i - 1];
    top = max(top, sum);
  }
  atomicMax(best, top);
}

// 256 keys, and 32 features a token.
__global__ void attend_thread_per_query(const float* q, const float* k, const float* v,
                                        float* out) {
  float scores[256], top = -FLT_MAX, total = 0;
  for (int j = 0; j < 256; ++j) {
    float dot = 0;
    for (int d = 0; d < 32; ++d) dot += q[INDEX * 32 + d] * k[j * 32 + d];
    top = fmaxf(top, scores[j] = dot / sqrtf(32.0F));
  }
  for (int j = 0; j < 256; ++j) total += scores[j] = expf(scores[j] - top);
  for (int d = 0; d < 32; ++d) {
    float sum = 0;
    for (int j = 0; j < 256; ++j) sum += scores[j] * v[j * 32 + d];
    out[INDEX * 32 + d] = sum / total;
  }
}
__global__ void attend_block_per_query(const float* q, const float* k, const float* v, float* out) {
  __shared__ float weights[256];
  const int t = threadIdx.x;
  float dot = 0;
  for (int d = 0; d < 32; ++d) dot += q[blockIdx.x * 32 + d] * k[t * 32 + d];
  dot /= sqrtf(32.0F);
  weights[t] = expf(dot - block_max(dot));
  const float total = block_sum(weights[t]);
  if (t >= 32) return;
  float sum = 0;
  for (int j = 0; j < 256; ++j) sum += weights[j] * v[j * 32 + t];
  out[blockIdx.x * 32 + t] = sum / total;
}

// Puzzles solved once.

__global__ void plus_ten(const float* in, float* out, int side) {
  const int x = INDEX, y = ROW;
  if (x < side && y < side) out[y * side + x] = in[y * side + x] + 10;
}
__global__ void broadcast_sum(const float* column, const float* row, float* out, int side) {
  const int i = INDEX, j = ROW;
  if (i < side && j < side) out[i * side + j] = column[i] + row[j];
}
__global__ void day1_vector_add(const float* a, const float* b, float* c, int n) {
  const int i = INDEX;
  if (i < n) c[i] = a[i] + b[i];
}
__global__ void backwards_in_place(float* data, int n) {
  const int i = INDEX;
  if (i >= n / 2) return;
  const float kept = data[i];
  data[i] = data[n - 1 - i];
  data[n - 1 - i] = kept;
}
__global__ void rainbow_table(const unsigned* in, unsigned* out, int n, int rounds) {
  const int i = INDEX;
  if (i >= n) return;
  unsigned value = in[i];
  for (int round = 0; round < rounds; ++round) {
    unsigned hash = 2166136261U;
    for (int byte = 0; byte < 4; ++byte) hash = (hash ^ (value >> 8 * byte & 255)) * 16777619U;
    value = hash;
  }
  out[i] = value;
}
__global__ void geglu_halves(const float* in, float* out, int half) {
  const int i = INDEX;
  if (i < half) out[i] = in[i] * 0.5 * in[half + i] * (1.0 + erf(in[half + i] / sqrt(2.0)));
}
__global__ void selu_activation(const float* in, float* out, size_t n) {
  for (size_t i = INDEX; i < n; i += THREADS) {
    const float x = in[i] - 0.5F;
    out[i] = 1.0507F * (x > 0 ? x : 1.67326F * (expf(x) - 1));
  }
}
__global__ void axis_sum(const float* in, float* out, int outputs, int length, int inner) {
  const int i = INDEX;
  if (i >= outputs) return;
  float sum = 0;
  for (int k = 0; k < length; ++k) sum += in[(i / inner * length + k) * inner + i % inner];
  out[i] = sum;
}
__global__ void cuboid_sum(const int* in, int* total, int side, int from, int to) {
  const int x = from + INDEX, y = from + ROW, z = from + blockIdx.z * blockDim.z + threadIdx.z;
  if (x < to && y < to && z < to) atomicAdd(total, in[(z * side + y) * side + x]);
}
__global__ void conv3d_valid(const float* in, const float* taps, float* out, int side, int width) {
  const int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, n = side - width + 1;
  if (x >= n || y >= n || z >= n) return;
  float sum = 0;
  for (int k = 0; k < width; ++k)
    for (int j = 0; j < width; ++j)
      for (int i = 0; i < width; ++i)
        sum += in[((z + k) * side + y + j) * side + x + i] * taps[(k * width + j) * width + i];
  out[(z * n + y) * n + x] = sum;
}
__global__ void maxpool2d_padded(const float* in, float* out, int n, int side, int width,
                                 int stride) {
  const int i = INDEX, small = side / stride;
  if (i >= n) return;
  const int plane = i / (small * small), top = i / small % small * stride - 1,
            left = i % small * stride - 1;
  float best = -FLT_MAX;
  for (int y = top; y < top + width; ++y)
    for (int x = left; x < left + width; ++x)
      if (y >= 0 && y < side && x >= 0 && x < side)
        best = fmaxf(best, in[(plane * side + y) * side + x]);
  out[i] = best;
}
__global__ void skipping_matvec(const float* a, const float* x, float* y, int rows, int cols) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < cols; ++k)
    if (a[row * cols + k] > 0.65F) sum += a[row * cols + k] * x[k];
  y[row] = sum;
}
__global__ void categorical_loss(const float* logits, const int* labels, float* loss, int n,
                                 int classes) {
  const int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int c = 0; c < classes; ++c) sum += expf(logits[i * classes + c]);
  atomicAdd(loss, (logf(sum) - logits[i * classes + labels[i]]) / n);
}
__global__ void cumprod_blocks(const float* in, float* out, float* block_products) {
  __shared__ float values[1024];
  const int t = threadIdx.x;
  values[t] = in[INDEX] + 0.55F;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    const float before = t >= step ? values[t - step] : 1;
    __syncthreads();
    values[t] *= before;
    __syncthreads();
  }
  out[INDEX] = values[t];
  if (t == blockDim.x - 1) block_products[blockIdx.x] = values[t];
}
__global__ void ols_normal_matrix(const float* x, float* out, int samples, int features) {
  const int i = ROW, j = INDEX;
  if (i >= features || j >= features) return;
  double sum = 0;
  for (int s = 0; s < samples; ++s) sum += x[s * features + i] * x[s * features + j];
  out[i * features + j] = sum;
}
__global__ void requantised_product(const signed char* a, const signed char* b, signed char* c,
                                    int n, int zero, float scale) {
  const int row = ROW, col = INDEX;
  if (row >= n || col >= n) return;
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += (a[row * n + k] - zero) * (b[k * n + col] - zero);
  c[row * n + col] = max(-128, min(127, static_cast<int>(roundf(sum * scale)) + zero));
}
__global__ void bmm_halves(const __half* a, const __half* b, __half* c, int n) {
  const int first = blockIdx.z * n * n, row = ROW, col = INDEX;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += __half2float(a[first + row * n + k]) * __half2float(b[first + k * n + col]);
  c[first + row * n + col] = __float2half(sum);
}
__global__ void tilescale_weights(const float* in, const float* scales, float* out, int cols,
                                  int tile) {
  const int x = INDEX, y = ROW;
  out[y * cols + x] = in[y * cols + x] * scales[y / tile * (cols / tile) + x / tile];
}
__global__ void gae_backwards(const float* rewards, const float* values, float* out, int steps) {
  const int first = INDEX * steps;
  float advantage = 0, next = 0;
  for (int t = steps - 1; t >= 0; --t) {
    advantage = rewards[first + t] + 0.99F * next - values[first + t] + 0.94F * advantage;
    next = values[first + t];
    out[first + t] = advantage;
  }
}
__global__ void mergepath_by_ranks(const int* a, const int* b, int* out, int n) {
  if (INDEX >= 2 * n) return;
  const bool second = INDEX >= n;
  const int i = second ? INDEX - n : INDEX, value = second ? b[i] : a[i];
  const int* const other = second ? a : b;
  int low = 0, high = n;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (other[middle] < value + second)
      low = middle + 1;
    else
      high = middle;
  }
  out[i + low] = value;
}
__global__ void patchify_images(const float* in, float* out, int n, int side, int patch) {
  const int i = INDEX, across = side / patch;
  if (i >= n) return;
  const int x = i % patch, y = i / patch % patch, c = i / (patch * patch) % 3,
            token = i / (3 * patch * patch);
  const int image = token / (across * across), top = token / across % across * patch;
  out[i] = in[((image * 3 + c) * side + top + y) * side + token % across * patch + x];
}

// Hobby projects.

__global__ void multibrot_picture(uchar4* out, int w, int h, int limit) {
  const int px = INDEX, py = ROW;
  if (px >= w || py >= h) return;
  const float cx = 3.2F * px / w - 1.6F, cy = 2.8F * py / h - 1.4F;
  float x = 0, y = 0;
  int n = 0;
  for (; n < limit && sqrtf(x * x + y * y) < 2; ++n) {
    const float next = x * x * x - 3 * x * y * y + cx;
    y = 3 * x * x * y - y * y * y + cy;
    x = next;
  }
  out[py * w + px] = make_uchar4(n * 9, n * 5, n * 255 / limit, 255);
}
__global__ void demoscene_plasma(unsigned char* rgb, int w, int h, float time) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  const float v =
      sinf(x / 37.0F + time) + sinf((x + y) / 53.0F) + sinf(sqrtf(x * x + y * y + 1.0F) / 29.0F);
  for (int c = 0; c < 3; ++c) rgb[3 * (y * w + x) + c] = 127 + 127 * cosf(v + 2.094F * c);
}
__global__ void terminal_art(const unsigned char* rgb, char* text, int w, int h, int cell) {
  const int col = INDEX, row = ROW;
  if (col >= w / cell || row >= h / cell) return;
  float sum = 0;
  for (int y = row * cell; y < (row + 1) * cell; ++y)
    for (int x = col * cell; x < (col + 1) * cell; ++x) {
      const unsigned char* const p = rgb + 3 * (y * w + x);
      sum += 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2];
    }
  text[row * (w / cell) + col] = " .:-=+*#%@"[static_cast<int>(sum / (cell * cell) / 26)];
}
__global__ void highlife_step(const int* cells, unsigned char* next, int side) {
  const int x = INDEX, y = ROW;
  if (x >= side || y >= side) return;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx || dy) alive += cells[(y + dy + side) % side * side + (x + dx + side) % side] & 1;
  next[y * side + x] = alive == 3 || alive == (cells[y * side + x] & 1 ? 2 : 6);
}
__global__ void sierpinski_chaos_game(const unsigned* seeds, int* hits, int side, int steps) {
  unsigned state = seeds[INDEX];
  float x = next_uniform(state), y = next_uniform(state);
  for (int step = 0; step < steps; ++step) {
    const float pick = next_uniform(state);
    if (pick < 0.333F)
      x /= 2, y /= 2;
    else if (pick < 0.667F)
      x = (x + 1) / 2, y /= 2;
    else
      x = (x + 0.5F) / 2, y = (y + 1) / 2;
    if (step >= 10)
      atomicAdd(&hits[static_cast<int>(y * (side - 1)) * side + static_cast<int>(x * (side - 1))],
                1);
  }
}
__global__ void weekend_tracer(const float4* spheres, float* out, int w, int count, int samples) {
  unsigned state = (ROW * w + INDEX) * 2654435761U;
  float light = 0;
  for (int sample = 0; sample < samples; ++sample) {
    float3 p = {0.5F, 0.5F, -1}, d = {(INDEX + next_uniform(state)) / w - 0.5F,
                                      (ROW + next_uniform(state)) / w - 0.375F, 1};
    float energy = 1;
    for (int bounce = 0; bounce < 5; ++bounce) {
      const float a = d.x * d.x + d.y * d.y + d.z * d.z;
      float nearest = FLT_MAX;
      int hit = -1;
      for (int k = 0; k < count; ++k) {
        const float4 s = spheres[k];
        const float x = s.x - p.x, y = s.y - p.y, z = s.z - p.z, b = x * d.x + y * d.y + z * d.z;
        const float discriminant = b * b - a * (x * x + y * y + z * z - 0.04F * s.w * s.w);
        if (discriminant <= 0) continue;
        const float t = (b - sqrtf(discriminant)) / a;
        if (t > 0.001F && t < nearest) nearest = t, hit = k;
      }
      if (hit < 0) {
        light += energy * (0.75F + 0.25F * d.y / sqrtf(a));
        break;
      }
      const float4 s = spheres[hit];
      p = {p.x + nearest * d.x, p.y + nearest * d.y, p.z + nearest * d.z};
      d.x = (p.x - s.x) / (0.2F * s.w) + next_uniform(state) - 0.5F;
      d.y = (p.y - s.y) / (0.2F * s.w) + next_uniform(state) - 0.5F;
      d.z = (p.z - s.z) / (0.2F * s.w) + next_uniform(state) - 0.5F;
      energy *= 0.6F;
    }
  }
  out[ROW * w + INDEX] = sqrtf(light / samples);
}
__global__ void wordle_patterns(const unsigned char* words, int* counts, int n) {
  if (INDEX >= n) return;
  const unsigned char *guess = words + 5 * blockIdx.y, *answer = words + 5 * INDEX;
  int spare[26] = {}, pattern = 0;
  for (int k = 0; k < 5; ++k)
    if (guess[k] != answer[k]) ++spare[answer[k] - 'a'];
  for (int k = 0; k < 5; ++k) {
    pattern *= 3;
    if (guess[k] == answer[k])
      pattern += 2;
    else if (spare[guess[k] - 'a'] > 0)
      --spare[guess[k] - 'a'], ++pattern;
  }
  atomicAdd(&counts[blockIdx.y * 243 + pattern], 1);
}
__global__ void twin_primes(int* count, int limit) {
  const int n = 2 * INDEX + 3;
  if (n + 2 > limit) return;
  for (int d = 3; d * d <= n + 2; d += 2)
    if (n % d == 0 || (n + 2) % d == 0) return;
  atomicAdd(count, 1);
}
__global__ void monty_hall(const unsigned* seeds, int* wins, int games) {
  unsigned state = seeds[INDEX];
  wins[INDEX] = 0;
  for (int game = 0; game < games; ++game) {
    const int car = 3 * next_uniform(state), pick = 3 * next_uniform(state);
    int opened = 3 * next_uniform(state);
    while (opened == car || opened == pick) opened = (opened + 1) % 3;
    if (3 - pick - opened == car) ++wins[INDEX];
  }
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  unsigned state = 2024;
  const auto below = [&](int limit) {
    state = state * 1664525U + 1013904223U;
    return static_cast<int>((state >> 8) % limit);
  };
  int rising = 0, made = 0;
  int* const small = Bench::upload<int>(4 * kM, [&] { return below(100); });
  int* const sorted =
      Bench::upload<int>(kM, [&] { return rising = (made++ % (kM / 2) ? rising : 0) + below(9); });
  auto* const letters = Bench::upload<unsigned char>(5 * 2300, [&] { return 'a' + below(26); });
  auto* const halves =
      Bench::upload<__half>(kM, [&] { return __float2half(below(1000) / 1000.0F); });
  const float *a = bench.in, *b = a + 8 * kM, *c = a + 12 * kM;
  const auto* quads = reinterpret_cast<const float4*>(a);
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto* signed_bytes = reinterpret_cast<const signed char*>(random);
  float* out = bench.out;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* pixels = bench.out_as<unsigned char>();
  const dim3 square(16, 16), large(32, 32), wide(32, 8), cube(8, 8, 8);

  RUN(rectify_one_each, 23438, 256, a, out, 6000000);
  RUN(rectify_own_range, 1024, 256, a, out, 6000000);
  RUN(rectify_float4, 5860, 256, quads, bench.out_as<float4>(), 1500000);
  RUN(negative_per_byte, 57600, 256, pixels, 2560 * 1440);
  RUN(negative_per_pixel, 14400, 256, pixels, 2560 * 1440);
  RUN(negative_packed, 1024, 256, words, 2560 * 1440);
  RUN(times_naive, dim3(32, 40), square, a, b, out, 512, 640, 256);
  RUN(times_tiled, dim3(40, 32), square, a, b, out, 512, 640, 256);
  RUN(times_eight_rows, dim3(10, 8), 512, a, b, out, 640, 256);
  RUN(xpose_direct, dim3(94, 132), square, a, out, 2100, 1500);
  RUN(xpose_unpadded_tile, dim3(47, 66), large, a, out, 2100, 1500);
  RUN(slide_into_output, 1172, 256, a, b, out, 300000, 191);
  RUN(slide_in_register, 1172, 256, a, b, out, 300000, 191);
  RUN_SHARED(slide_shared, 586, 512, (512 + 2 * 191) * 4, a, b, out, 300000, 191);
  RUN(addup_atomic_per_thread, 256, 256, a, out, 4 * kM);
  RUN(addup_tree, 16384, 256, a, out, 4 * kM);
  RUN(addup_float4_shuffles, 512, 512, quads, out, kM);
  RUN(smax_whole_row_each, dim3(2, 512), 128, a, out, 250);
  RUN(smax_thread_per_row, 2, 256, a, out, 512, 250);
  RUN(smax_block_per_row, 512, 256, a, out, 250);
  RUN(occurrences_atomic, 15625, 256, small, ints, 4000000, 42);
  RUN(occurrences_per_warp, 640, 256, small, ints, 4000000, 42);
  RUN(frequencies_global, 1465, 1024, small, ints, 1500000);
  RUN_SHARED(frequencies_shared, 512, 256, 400, small, ints, 1500000, 100);
  RUN(unitrows_threads, 32, 128, a, out, 4096, 640);
  RUN(unitrows_warps, 1024, 128, a, out, 640);
  RUN(soften_weights_each_time, dim3(60, 34), square, a, out, 960, 540, 2, 1.0F);
  RUN(soften_tile, dim3(60, 34), square, a, out, 960, 540);
  RUN(neighbour_global, 12, 256, a, ints, 3072);
  RUN(neighbour_tiled, 24, 128, reinterpret_cast<const float3*>(a), ints, 3072);
  RUN(bestwindow_each, 196, 256, small, ints, 50000, 1500);
  RUN(bestwindow_rolling, 13, 128, small, ints, 50000, 1500);
  RUN(attend_thread_per_query, 16, 64, a, b, c, out);
  RUN(attend_block_per_query, 1024, 256, a, b, c, out);

  RUN(plus_ten, dim3(157, 157), square, a, out, 2500);
  RUN(broadcast_sum, dim3(57, 57), large, a, b, out, 1800);
  RUN(day1_vector_add, 7813, 1024, a, b, out, 8000000);
  RUN(backwards_in_place, 19532, 256, out, 10000000);
  RUN(rainbow_table, 3907, 256, random, words, 1000000, 30);
  RUN(geglu_halves, 3907, 256, a, out, 1000000);
  RUN(selu_activation, 2048, 512, a, out, 4096 * 1536);
  RUN(axis_sum, 64, 256, a, out, 64 * 256, 512, 256);
  RUN(cuboid_sum, dim3(13, 13, 13), cube, small, ints, 150, 20, 120);
  RUN(conv3d_valid, dim3(7, 7, 7), cube, a, b, out, 60, 5);
  RUN(maxpool2d_padded, 2352, 256, a, out, 192 * 56 * 56, 112, 3, 2);
  RUN(skipping_matvec, 8, 256, a, b, out, 2000, 1200);
  RUN(categorical_loss, 79, 256, a, small, out, 20000, 100);
  RUN(cumprod_blocks, 1024, 1024, a, out, out + kM);
  RUN(ols_normal_matrix, dim3(7, 7), square, a, out, 4000, 100);
  RUN(requantised_product, dim3(24, 24), square, signed_bytes, signed_bytes + kM,
      bench.out_as<signed char>(), 384, 3, 0.0005F);
  RUN(bmm_halves, dim3(6, 6, 48), square, halves, halves + kM / 2, bench.out_as<__half>(), 96);
  RUN(tilescale_weights, dim3(64, 192), wide, a, b, out, 2048, 128);
  RUN(gae_backwards, 32, 64, a, b, out, 500);
  RUN(mergepath_by_ranks, 4096, 256, sorted, sorted + kM / 2, ints, kM / 2);
  RUN(patchify_images, 7056, 256, a, out, 12 * 3 * 224 * 224, 224, 16);

  RUN(multibrot_picture, dim3(50, 38), square, bench.out_as<uchar4>(), 800, 600, 128);
  RUN(demoscene_plasma, dim3(40, 23), large, pixels, 1280, 720, 1.5F);
  RUN(terminal_art, dim3(15, 9), square, bytes, bench.out_as<char>(), 1920, 1080, 8);
  RUN(highlife_step, dim3(94, 94), square, small, pixels, 1500);
  RUN(sierpinski_chaos_game, 128, 256, random, ints, 1024, 100);
  RUN(weekend_tracer, dim3(40, 30), dim3(8, 8), quads, out, 320, 16, 4);
  RUN(wordle_patterns, dim3(9, 300), 256, letters, ints, 2300);
  RUN(twin_primes, 586, 256, ints, 300000);
  RUN(monty_hall, 100, 256, random, ints, 200);

  const int status = bench.finish();
  cudaFree(small);
  cudaFree(sorted);
  cudaFree(letters);
  cudaFree(halves);
  return status;
}
