// Homework of a first CUDA course. Those that share a first word do one job.
#include "bench.h"

__constant__ float taps[11];
__constant__ float mask[5][5];
__constant__ float4 atoms[200];

__global__ void vecadd_per_thread(const float* a, const float* b, float* c, int n) {
  const int i = INDEX;
  if (i < n) c[i] = a[i] + b[i];
}
__global__ void vecadd_chunks(const float* a, const float* b, float* c, int n) {
  const int chunk = (n + THREADS - 1) / THREADS, first = INDEX * chunk;
  for (int i = first; i < first + chunk && i < n; i++) c[i] = a[i] + b[i];
}
__global__ void vecadd_few_blocks(const float* a, const float* b, float* c, int n) {
  for (int i = INDEX; i < n; i += THREADS) c[i] = a[i] + b[i];
}
__global__ void matadd_elements(const float* a, const float* b, float* c, int h, int w) {
  const int row = ROW, col = INDEX;
  if (row < h && col < w) c[row * w + col] = a[row * w + col] + b[row * w + col];
}
__global__ void matadd_rows(const float* a, const float* b, float* c, int h, int w) {
  const int row = INDEX;
  if (row >= h) return;
  for (int col = 0; col < w; col++) c[row * w + col] = a[row * w + col] + b[row * w + col];
}
__global__ void matadd_columns(const float* a, const float* b, float* c, int h, int w) {
  const int col = INDEX;
  if (col >= w) return;
  for (int row = 0; row < h; row++) c[row * w + col] = a[row * w + col] + b[row * w + col];
}
__global__ void transposition_naive(const float* in, float* out, int n) {
  const int i = threadIdx.x + 64 * blockIdx.x, first = 4 * threadIdx.y + 64 * blockIdx.y;
  for (int j = first; j < first + 4; j++) out[j + n * i] = in[i + n * j];
}
__global__ void transposition_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[ROW * n + INDEX];
  __syncthreads();
  out[(32 * blockIdx.x + y) * n + 32 * blockIdx.y + x] = tile[x][y];
}
__global__ void transposition_padded(const float* in, float* out, int n) {
  __shared__ float tile[64][65];
  const int x = threadIdx.x, y = 4 * threadIdx.y, left = 64 * blockIdx.x, top = 64 * blockIdx.y;
  for (int k = 0; k < 4; k++) tile[y + k][x] = in[(top + y + k) * n + left + x];
  __syncthreads();
  for (int k = 0; k < 4; k++) out[(left + y + k) * n + top + x] = tile[x][y + k];
}
__global__ void sgemm_swapped(const float* a, const float* b, float* c, int n) {
  const int row = INDEX, col = ROW;
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
__global__ void sgemm_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][16], bs[16][16];
  const int x = threadIdx.x, y = threadIdx.y, row = ROW, col = INDEX;
  float sum = 0;
  for (int base = 0; base < n; base += 16) {
    as[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    bs[y][x] = col < n && base + y < n ? b[(base + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}
__global__ void sgemm_coarsened(const float* a, const float* b, float* c, int n) {
  __shared__ float as[32][32], bs[32][32];
  const int x = threadIdx.x, y = threadIdx.y, row = ROW, first = blockIdx.x * 128 + x;
  float sum[4] = {};
  for (int base = 0; base < n; base += 32) {
    as[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    for (int j = 0; j < 4; j++) {
      const int col = first + 32 * j;
      bs[y][x] = col < n && base + y < n ? b[(base + y) * n + col] : 0;
      __syncthreads();
      for (int k = 0; k < 32; k++) sum[j] += as[y][k] * bs[k][x];
      __syncthreads();
    }
  }
  for (int j = 0; j < 4; j++) {
    if (row < n && first + 32 * j < n) c[row * n + first + 32 * j] = sum[j];
  }
}
__global__ void summation_modulo(const float* in, float* total, int n) {
  extern __shared__ float part[];
  const int t = threadIdx.x;
  part[t] = INDEX < n ? in[INDEX] : 0;
  for (int s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    if (t % (2 * s) == 0) part[t] += part[t + s];
  }
  if (t == 0) atomicAdd(total, part[0]);
}
__global__ void summation_thread_zero(const float* in, float* total, int n) {
  extern __shared__ float part[];
  part[threadIdx.x] = INDEX < n ? in[INDEX] : 0;
  __syncthreads();
  if (threadIdx.x != 0) return;
  float sum = 0;
  for (int k = 0; k < blockDim.x; k++) sum += part[k];
  atomicAdd(total, sum);
}
__global__ void summation_shuffle(const float* in, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += in[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void cumsum_kogge_stone(const float* in, float* out, int n) {
  __shared__ float xy[1024];
  const int t = threadIdx.x, i = INDEX;
  xy[t] = i < n ? in[i] : 0;
  for (int s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    const float before = t >= s ? xy[t - s] : 0;
    __syncthreads();
    xy[t] += before;
  }
  if (i < n) out[i] = xy[t];
}
__global__ void cumsum_brent_kung(const float* in, float* out, int n) {
  __shared__ float xy[1024];
  const int t = threadIdx.x, i = 1024 * blockIdx.x + t;
  xy[t] = i < n ? in[i] : 0;
  xy[t + 512] = i + 512 < n ? in[i + 512] : 0;
  for (int s = 1; s <= blockDim.x; s *= 2) {
    __syncthreads();
    const int at = (t + 1) * 2 * s - 1;
    if (at < 1024) xy[at] += xy[at - s];
  }
  for (int s = 256; s > 0; s /= 2) {
    __syncthreads();
    const int at = (t + 1) * 2 * s - 1;
    if (at + s < 1024) xy[at + s] += xy[at];
  }
  __syncthreads();
  if (i < n) out[i] = xy[t];
  if (i + 512 < n) out[i + 512] = xy[t + 512];
}
__global__ void ascii_global(const unsigned char* text, unsigned* bins, int n) {
  if (INDEX < n) atomicAdd(&bins[text[INDEX]], 1);
}
__global__ void ascii_private(const unsigned char* text, unsigned* bins, int n) {
  __shared__ unsigned mine[128];
  if (threadIdx.x < 128) mine[threadIdx.x] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&mine[text[i]], 1);
  __syncthreads();
  if (threadIdx.x < 128) atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}
__global__ void ascii_block_per_bin(const unsigned char* text, unsigned* bins, int n) {
  unsigned count = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) count += text[i] == blockIdx.x;
  atomicAdd(&bins[blockIdx.x], count);
}
__global__ void signal_global(const float* in, const float* weights, float* out, int n, int width) {
  const int i = INDEX, first = i - width / 2;
  if (i >= n) return;
  out[i] = 0;
  for (int k = 0; k < width; k++) {
    if (first + k >= 0 && first + k < n) out[i] += in[first + k] * weights[k];
  }
}
__global__ void signal_tiled(const float* in, float* out, int n) {
  __shared__ float tile[256 + 10];
  const int t = threadIdx.x, i = INDEX;
  tile[t + 5] = i < n ? in[i] : 0;
  if (t < 5) {
    tile[t] = i >= 5 ? in[i - 5] : 0;
    tile[t + 261] = i + 256 < n ? in[i + 256] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 11; k++) sum += tile[t + k] * taps[k];
  if (i < n) out[i] = sum;
}
__global__ void picture_basic(const float* in, float* out, int w, int h) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  for (int c = 0; c < 3; c++) {
    float sum = 0;
    for (int i = 0; i < 5; i++) {
      for (int j = 0; j < 5; j++) {
        const int v = y + i - 2, u = x + j - 2;
        if (v >= 0 && v < h && u >= 0 && u < w) sum += in[(v * w + u) * 3 + c] * mask[i][j];
      }
    }
    out[(y * w + x) * 3 + c] = sum;
  }
}
__global__ void picture_halo_threads(const float* in, float* out, int w, int h) {
  __shared__ float tile[20][20];
  const int tx = threadIdx.x, ty = threadIdx.y, c = blockIdx.z;
  const int x = 16 * blockIdx.x + tx, y = 16 * blockIdx.y + ty, u = x - 2, v = y - 2;
  tile[ty][tx] = v >= 0 && v < h && u >= 0 && u < w ? in[(v * w + u) * 3 + c] : 0;
  __syncthreads();
  if (tx >= 16 || ty >= 16 || x >= w || y >= h) return;
  float sum = 0;
  for (int i = 0; i < 5; i++) {
    for (int j = 0; j < 5; j++) sum += tile[ty + i][tx + j] * mask[i][j];
  }
  out[(y * w + x) * 3 + c] = sum;
}
__global__ void seven_point_cubes(const float* in, float* out, int n) {
  const int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (x < 1 || y < 1 || z < 1 || x > n - 2 || y > n - 2 || z > n - 2) return;
  out[i] =
      in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}
__global__ void seven_point_marching(const float* in, float* out, int n) {
  const int x = INDEX, y = ROW;
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  float below = in[y * n + x], here = in[(n + y) * n + x];
  for (int z = 1; z < n - 1; z++) {
    const int i = (z * n + y) * n + x;
    const float above = in[i + n * n];
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above - 6 * here;
    below = here;
    here = above;
  }
}
__global__ void spmat_scalar(const int* start, const int* col, const float* value, const float* x,
                             float* y, int rows) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * x[col[k]];
  y[row] += sum;
}
__global__ void spmat_vector(const int* start, const int* col, const float* value, const float* x,
                             float* y, int rows) {
  const int row = INDEX / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int k = start[row] + lane; k < start[row + 1]; k += 32) sum += value[k] * x[col[k]];
  sum = warp_sum(sum);
  if (lane == 0) y[row] += sum;
}
__global__ void spmat_triplets(const int* row, const int* col, const float* value, const float* x,
                               float* y, int entries) {
  const int k = INDEX;
  if (k < entries) atomicAdd(&y[row[k]], value[k] * x[col[k]]);
}
__global__ void ax_thread_per_row(const double* a, const double* x, double* y, int h, int w) {
  const int row = INDEX;
  if (row >= h) return;
  double sum = 0;
  for (int k = 0; k < w; k++) sum += a[row * w + k] * x[k];
  y[row] = sum;
}
__global__ void ax_block_per_row(const double* a, const double* x, double* y, int w) {
  __shared__ double sums[128];
  const int t = threadIdx.x;
  double sum = 0;
  for (int k = t; k < w; k += blockDim.x) sum += a[blockIdx.x * w + k] * x[k];
  sums[t] = sum;
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    __syncthreads();
    if (t < s) sums[t] += sums[t + s];
  }
  if (t == 0) y[blockIdx.x] = sums[0];
}
__global__ void celsius(const float* fahrenheit, float* out, int n) {
  if (INDEX < n) out[INDEX] = (fahrenheit[INDEX] - 32.0) * 5.0 / 9.0;
}
__global__ void monochrome(const unsigned char* rgb, unsigned char* grey, int w, int h) {
  const int x = INDEX, y = ROW, i = y * w + x;
  if (x < w && y < h) grey[i] = 0.21 * rgb[3 * i] + 0.71 * rgb[3 * i + 1] + 0.07 * rgb[3 * i + 2];
}
__global__ void increment_block_each(float* values) { values[blockIdx.x] += 1; }
__global__ void inner_product_one_block(const float* a, const float* b, float* result, int n) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += a[i] * b[i];
  atomicAdd(&total, sum);
  __syncthreads();
  if (threadIdx.x == 0) *result = total;
}
__global__ void polynomial_by_pow(const float* x, const float* c, float* y, int n, int degree) {
  if (INDEX >= n) return;
  float sum = 0;
  for (int k = 0; k <= degree; k++) sum += c[k] * pow(x[INDEX], k);
  y[INDEX] = sum;
}
__global__ void parity_branches(const float* in, float* out, int rounds) {
  float x = in[INDEX];
  if (threadIdx.x % 2 == 0) {
    for (int k = 0; k < rounds; k++) x = sinf(x) + 0.5F;
  } else {
    for (int k = 0; k < rounds; k++) x = sqrtf(x + k);
  }
  out[INDEX] = x;
}
__global__ void standardise_columns(const float* in, float* out, int h, int w) {
  const int col = INDEX;
  if (col >= w) return;
  float mean = 0, variance = 0;
  for (int r = 0; r < h; r++) mean += in[r * w + col];
  mean /= h;
  for (int r = 0; r < h; r++) variance += (in[r * w + col] - mean) * (in[r * w + col] - mean);
  for (int r = 0; r < h; r++) out[r * w + col] = (in[r * w + col] - mean) / sqrtf(variance / h);
}
__global__ void lower_triangular_product(const float* a, const float* b, float* c, int n) {
  const int row = ROW, col = INDEX;
  if (row >= n || col > row) return;
  float sum = 0;
  for (int k = col; k <= row; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
__global__ void cube_of_atomics(const float* a, const float* b, float* c, int n) {
  const int col = INDEX, row = ROW, k = blockIdx.z * blockDim.z + threadIdx.z;
  if (col < n && row < n && k < n) atomicAdd(&c[row * n + col], a[row * n + k] * b[k * n + col]);
}
__global__ void lenet_layer(const float* x, const float* w, float* y, int channels, int n, int k) {
  const int image = blockIdx.x, map = blockIdx.y, row = threadIdx.y, col = threadIdx.x;
  float sum = 0;
  for (int c = 0; c < channels; c++) {
    for (int p = 0; p < k; p++) {
      for (int q = 0; q < k; q++) {
        sum += x[((image * channels + c) * n + row + p) * n + col + q] *
               w[((map * channels + c) * k + p) * k + q];
      }
    }
  }
  y[((image * gridDim.y + map) * blockDim.y + row) * blockDim.x + col] = sum;
}
__global__ void im2col(const float* x, float* columns, int channels, int n, int k) {
  const int side = n - k + 1, width = side * side, t = INDEX;
  if (t >= channels * width) return;
  const int c = t / width, at = t % width, row = at / side, col = at % side;
  for (int p = 0; p < k; p++) {
    for (int q = 0; q < k; q++) {
      columns[((c * k + p) * k + q) * width + at] = x[(c * n + row + p) * n + col + q];
    }
  }
}
__global__ void subsample_maps(const float* x, const float* bias, float* y, int n, int k) {
  const int map = blockIdx.x, row = threadIdx.y, col = threadIdx.x;
  float sum = bias[map % 6];
  for (int p = 0; p < k; p++) {
    for (int q = 0; q < k; q++) sum += x[(map * n + k * row + p) * n + k * col + q] / (k * k);
  }
  y[(map * blockDim.y + row) * blockDim.x + col] = 1.0 / (1.0 + exp(-sum));
}
__global__ void compare_exchange_step(const unsigned* in, unsigned* out, int j, int k) {
  const int i = INDEX, partner = i ^ j;
  if (partner < i) return;
  const bool exchange = (in[i] > in[partner]) == ((i & k) == 0);
  out[i] = in[exchange ? partner : i];
  out[partner] = in[exchange ? i : partner];
}
__global__ void brick_sort_blocks(const unsigned* in, unsigned* out) {
  __shared__ unsigned keys[256];
  const int t = threadIdx.x;
  keys[t] = in[INDEX];
  __syncthreads();
  for (int phase = 0; phase < 256; phase++) {
    if (t % 2 == phase % 2 && t < 255 && keys[t] > keys[t + 1]) {
      const unsigned larger = keys[t];
      keys[t] = keys[t + 1];
      keys[t + 1] = larger;
    }
    __syncthreads();
  }
  out[INDEX] = keys[t];
}
__global__ void bubble_sort_rows(const float* in, float* out, int length) {
  float row[64];
  for (int k = 0; k < length; k++) row[k] = in[INDEX * length + k];
  for (int end = length - 1; end > 0; end--) {
    for (int k = 0; k < end; k++) {
      if (row[k] <= row[k + 1]) continue;
      const float larger = row[k];
      row[k] = row[k + 1];
      row[k + 1] = larger;
    }
  }
  for (int k = 0; k < length; k++) out[INDEX * length + k] = row[k];
}
__global__ void mergesort_pass(const int* in, int* out, int width) {
  const int first = INDEX * 2 * width, middle = first + width, end = middle + width;
  int i = first, j = middle;
  for (int k = first; k < end; k++) {
    if (i < middle && (j >= end || in[i] <= in[j])) {
      out[k] = in[i++];
    } else {
      out[k] = in[j++];
    }
  }
}
__global__ void radix_scatter(const unsigned* keys, const int* ones_before, unsigned* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  out[keys[i] & 1 ? n - ones_before[n] + ones_before[i] : i - ones_before[i]] = keys[i];
}
__global__ void repeats_by_counter(const unsigned char* in, int* where, unsigned* count, int n) {
  const int i = INDEX;
  if (i < n - 1 && in[i] == in[i + 1]) where[atomicAdd(count, 1) % n] = i;
}
__global__ void bfs_pull(const int* start, const int* edge, const int* level, int* next, int n) {
  const int v = INDEX;
  if (v >= n) return;
  next[v] = level[v];
  if (level[v] >= 0) return;
  for (int k = start[v]; k < start[v + 1]; k++) {
    if (level[edge[k]] == 3) {
      next[v] = 4;
      break;
    }
  }
}
__global__ void coulomb_slice(float* energy, int n, float spacing, int count) {
  const float x = spacing * INDEX, y = spacing * ROW;
  float sum = 0;
  for (int k = 0; k < count; k++) {
    const float dx = x - atoms[k].x, dy = y - atoms[k].y, dz = 2 - atoms[k].z;
    sum += atoms[k].w / sqrtf(dx * dx + dy * dy + dz * dz);
  }
  energy[ROW * n + INDEX] = sum;
}
__global__ void mri_q(const float4* samples, const float3* voxels, float2* q, int count) {
  const float3 v = voxels[INDEX];
  float2 sum = {0, 0};
  for (int m = 0; m < count; m++) {
    const float4 k = samples[m];
    const float phase = 6.2831853F * (k.x * v.x + k.y * v.y + k.z * v.z);
    sum.x += k.w * __cosf(phase);
    sum.y += k.w * __sinf(phase);
  }
  q[INDEX] = sum;
}
__global__ void render_circles(const float3* circles, const float3* colours, float4* image, int n,
                               int count) {
  const float x = (INDEX + 0.5F) / n, y = (ROW + 0.5F) / n;
  float4* pixel = &image[ROW * n + INDEX];
  for (int k = 0; k < count; k++) {
    const float dx = circles[k].x - x, dy = circles[k].y - y, radius = 0.2F * circles[k].z;
    if (dx * dx + dy * dy > radius * radius) continue;
    const float4 old = *pixel;
    const float3 c = colours[k];
    *pixel = {(old.x + c.x) / 2, (old.y + c.y) / 2, (old.z + c.z) / 2, old.w + 0.5F};
  }
}
__global__ void backproject(const float* sinogram, float* image, int n, int angles, int width) {
  const int x = INDEX, y = ROW;
  float sum = 0;
  for (int k = 0; k < angles; k++) {
    const float theta = k * 3.14159265F / angles;
    const int d = (x - n / 2.0F) * cosf(theta) + (y - n / 2.0F) * sinf(theta) + width / 2.0F;
    if (d >= 0 && d < width) sum += sinogram[k * width + d];
  }
  image[y * n + x] = sum;
}
__global__ void spectra_product(const float2* a, const float2* b, float2* out, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    out[i].x = (a[i].x * b[i].x - a[i].y * b[i].y) / n;
    out[i].y = (a[i].x * b[i].y + a[i].y * b[i].x) / n;
  }
}
__global__ void contrast_by_cdf(const unsigned char* in, const float* cdf, unsigned char* out) {
  out[INDEX] = fminf(fmaxf(255 * (cdf[in[INDEX]] - cdf[0]) / (1 - cdf[0]), 0), 255);
}
__global__ void highest_and_lowest(const int* in, int* extremes, int n) {
  if (INDEX >= n) return;
  atomicMax(&extremes[0], in[INDEX]);
  atomicMin(&extremes[1], in[INDEX]);
}
__global__ void hotplate_swapped(const double* in, double* out, int n) {
  const int row = INDEX + 1, col = ROW + 1, i = row * n + col;
  if (row < n - 1 && col < n - 1) out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
}
__global__ void pivot_update(const double* a, double* next, int n, int pivot) {
  const int row = ROW, col = INDEX;
  if (row <= pivot || col < pivot || row >= n || col >= n) return;
  const double factor = a[row * n + pivot] / a[pivot * n + pivot];
  next[row * n + col] = a[row * n + col] - factor * a[pivot * n + col];
}
struct Particle {
  float x, y, z, vx, vy, vz, mass;
};
__global__ void advance_particles(Particle* p, float dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  p[i].vz -= 9.81 * dt;
  p[i].x += p[i].vx * dt;
  p[i].y += p[i].vy * dt;
  p[i].z += p[i].vz * dt;
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20, kRows = 60000, kText = 600000, kKeys = 2000000;
  const float *a = bench.in, *b = a + 8 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto *a2 = reinterpret_cast<const float2*>(a), *b2 = reinterpret_cast<const float2*>(b);
  const auto *a3 = reinterpret_cast<const float3*>(a), *b3 = reinterpret_cast<const float3*>(b);
  float *out = bench.out, *sums = out + 15 * kM;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  unsigned* counters = words + 14 * kM;
  const dim3 square(16, 16), big(32, 32), cube(8, 8, 8);
  cudaMemcpyToSymbol(taps, b, sizeof(taps), 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(mask, b, sizeof(mask), 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(atoms, b, sizeof(atoms), 0, cudaMemcpyDeviceToDevice);

  unsigned state = 1;
  const auto below = [&](int limit) {
    state = state * 1664525 + 1013904223;
    return static_cast<int>((state >> 8) % limit);
  };
  std::vector<void*> owned;
  const auto upload = [&](const auto& values) {
    size_t i = 0;
    auto* device = Bench::upload<std::decay_t<decltype(values[0])>>(values.size(),
                                                                    [&] { return values[i++]; });
    owned.push_back(device);
    return device;
  };
  std::vector<int> starts{0}, rows, cols, levels, ones{0}, runs(kM);
  for (int r = 0; r < kRows; r++) {
    for (int k = r % 100 == 0 ? 200 : 4 + below(40); k > 0; k--) {
      rows.push_back(r);
      cols.push_back(below(kRows));
    }
    std::sort(cols.begin() + starts.back(), cols.end());
    starts.push_back(static_cast<int>(cols.size()));
    levels.push_back(below(20) == 0 ? 3 : -1);
  }
  std::vector<unsigned> keys(kKeys);
  for (unsigned& key : keys) {
    key = below(kM);
    ones.push_back(ones.back() + static_cast<int>(key & 1));
  }
  for (int i = 0; i < kM; i++) runs[i] = (i % 64 == 0 ? 0 : runs[i - 1]) + below(1000);
  const std::string sample = "it was the best of times, it was the worst of times. Quick Brown Fox";
  std::vector<unsigned char> letters(kText);
  for (unsigned char& letter : letters) letter = sample[below(static_cast<int>(sample.size()))];
  const int *start = upload(starts), *row = upload(rows), *col = upload(cols);
  const int *level = upload(levels), *ones_before = upload(ones), *sorted_runs = upload(runs);
  const unsigned* key = upload(keys);
  const unsigned char* text = upload(letters);
  const int entries = starts.back();

  RUN(vecadd_per_thread, 19532, 256, a, b, out, 5000000);
  RUN(vecadd_chunks, 512, 256, a, b, out, 5000000);
  RUN(vecadd_few_blocks, 32, 512, a, b, out, 5000000);
  RUN(matadd_elements, dim3(100, 120), dim3(10, 10), a, b, out, 1200, 1000);
  RUN(matadd_rows, 10, 128, a, b, out, 1200, 1000);
  RUN(matadd_columns, 8, 128, a, b, out, 1200, 1000);
  RUN(transposition_naive, dim3(32, 32), dim3(64, 16), a, out, 2048);
  RUN(transposition_tile, dim3(64, 64), big, a, out, 2048);
  RUN(transposition_padded, dim3(32, 32), dim3(64, 16), a, out, 2048);
  RUN(sgemm_swapped, dim3(16, 16), big, a, b, out, 500);
  RUN(sgemm_tiled, dim3(32, 32), square, a, b, out, 500);
  RUN(sgemm_coarsened, dim3(4, 16), big, a, b, out, 500);
  RUN_SHARED(summation_modulo, 3907, 512, 2048, a, sums, 2000000);
  RUN_SHARED(summation_thread_zero, 7813, 256, 1024, a, sums, 2000000);
  RUN(summation_shuffle, 512, 256, a, sums, 2000000);
  RUN(cumsum_kogge_stone, 1465, 1024, a, out, 1500000);
  RUN(cumsum_brent_kung, 1465, 512, a, out, 1500000);
  RUN(ascii_global, 2344, 256, text, counters, kText);
  RUN(ascii_private, 30, 256, text, counters, kText);
  RUN(ascii_block_per_bin, 128, 1024, text, counters, kText);
  RUN(signal_global, 3907, 512, a, b, out, 2000000, 11);
  RUN(signal_tiled, 7813, 256, a, out, 2000000);
  RUN(picture_basic, dim3(50, 38), square, a, out, 800, 600);
  RUN(picture_halo_threads, dim3(50, 38, 3), dim3(20, 20), a, out, 800, 600);
  RUN(seven_point_cubes, dim3(20, 20, 20), cube, a, out, 160);
  RUN(seven_point_marching, dim3(5, 20), dim3(32, 8), a, out, 160);
  RUN(spmat_scalar, 235, 256, start, col, a, b, sums, kRows);
  RUN(spmat_vector, kRows / 4, 128, start, col, a, b, sums, kRows);
  RUN(spmat_triplets, (entries + 255) / 256, 256, row, col, a, b, sums, entries);
  RUN(ax_thread_per_row, 10, 256, d, e, doubles, 2500, 1500);
  RUN(ax_block_per_row, 2500, 128, d, e, doubles, 1500);
  RUN(celsius, 8000, 1000, a, out, 8000000);
  RUN(monochrome, dim3(120, 68), square, bytes, pixels, 1920, 1080);
  RUN(increment_block_each, 100000, 1, sums);
  RUN(inner_product_one_block, 1, 1024, a, b, out, 1000000);
  RUN(polynomial_by_pow, 2000, 100, a, b, out, 200000, 8);
  RUN(parity_branches, 1024, 256, a, out, 30);
  RUN(standardise_columns, 13, 64, a, out, 600, 784);
  RUN(lower_triangular_product, dim3(48, 48), square, a, b, out, 768);
  RUN(cube_of_atomics, dim3(19, 19, 19), cube, a, b, sums, 150);
  RUN(lenet_layer, dim3(100, 16), dim3(10, 10), a, b, out, 6, 14, 5);
  RUN(im2col, 100, 1024, a, out, 16, 86, 7);
  RUN(subsample_maps, 6000, dim3(14, 14), a, b, out, 28, 2);
  RUN(compare_exchange_step, 8192, 512, random, words, 4, 1024);
  RUN(brick_sort_blocks, 400, 256, random, words);
  RUN(bubble_sort_rows, 160, 128, a, out, 40);
  RUN(mergesort_pass, 128, 64, sorted_runs, ints, 64);
  RUN(radix_scatter, 1954, 1024, key, ones_before, words, kKeys);
  RUN(repeats_by_counter, 1172, 512, text, ints, counters + 256, kText);
  RUN(bfs_pull, 235, 256, start, col, level, ints, kRows);
  RUN(coulomb_slice, dim3(24, 24), square, out, 384, 1.0F / 384, 200);
  RUN(mri_q, 128, 256, reinterpret_cast<const float4*>(a), b3, bench.out_as<float2>(), 1024);
  RUN(render_circles, dim3(32, 32), square, a3, b3, bench.out_as<float4>(), 512, 100);
  RUN(backproject, dim3(8, 8), big, a, out, 256, 180, 364);
  RUN(spectra_product, 200, 512, a2, b2, bench.out_as<float2>(), 3000000);
  RUN(contrast_by_cdf, 1280 * 720 * 3 / 256, 256, bytes, a, pixels);
  RUN(highest_and_lowest, 4096, 250, sorted_runs, ints, 1024000);
  RUN(hotplate_swapped, dim3(47, 47), big, d, doubles, 1500);
  RUN(pivot_update, dim3(125, 125), square, d, doubles, 2000, 300);
  RUN(advance_particles, 7813, 128, bench.out_as<Particle>(), 0.01F, 1000000);
  for (void* device : owned) cudaFree(device);
  return bench.finish();
}
