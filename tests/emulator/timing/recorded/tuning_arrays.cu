// Kernels on arrays, images and networks. Those that share a first word do one job.
#include <cooperative_groups.h>

#include "bench.h"

namespace cg = cooperative_groups;

__global__ void triad_each(double* a, const double* b, const double* c, double s, size_t n) {
  const size_t i = blockIdx.x * static_cast<size_t>(blockDim.x) + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}
__global__ void triad_few_blocks(double* a, const double* b, const double* c, double s, size_t n) {
  for (size_t i = INDEX; i < n; i += THREADS) a[i] = b[i] + s * c[i];
}
__global__ void triad_sections(double* a, const double* b, const double* c, double s, int n) {
  const int each = (n + THREADS - 1) / THREADS, begin = INDEX * each, end = min(n, begin + each);
  for (int i = begin; i < end; i++) a[i] = b[i] + s * c[i];
}
__global__ void leaky_scalar(const float* x, float* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = x[i] > 0.5F ? x[i] : 0.01F * x[i];
}
__global__ void leaky_four_each(const float* __restrict__ x, float* __restrict__ y, int n) {
  for (int k = 0; k < 4; k++) {
    const int i = (blockIdx.x * 4 + k) * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] > 0.5F ? x[i] : 0.01F * x[i];
  }
}
__global__ void leaky_half_warps(const float* x, float* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = x[i] > 0.5F ? x[i] : 0.01F * x[i];
}
__global__ void swap_ends(float* x, int n) {
  const int i = INDEX;
  if (i >= n / 2) return;
  const float left = x[i];
  x[i] = x[n - 1 - i];
  x[n - 1 - i] = left;
}
__global__ void differences(const int* in, int* out, int n) {
  const int i = INDEX;
  if (i > 0 && i < n) out[i] = (in[i] >> 1) - (in[i - 1] >> 1);
}
__global__ void complex_product(const float2* a, const float2* b, float2* c) {
  const float2 x = a[INDEX], y = b[INDEX];
  c[INDEX] = make_float2(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
}
__global__ void bias_rows(float* x, const float* bias, int rows, int columns) {
  const int i = INDEX;
  if (i < rows * columns) x[i] += bias[i % columns];
}
__global__ void invert_rgba(unsigned char* image, int pixels) {
  const int i = INDEX;
  if (i >= pixels) return;
  for (int c = 0; c < 3; c++) image[4 * i + c] = 255 - image[4 * i + c];
}
__global__ void luma_uchar4(const uchar4* in, unsigned char* out, int rows, int columns) {
  const int x = INDEX, y = ROW;
  if (x >= columns || y >= rows) return;
  const uchar4 p = in[y * columns + x];
  out[y * columns + x] = .299F * p.x + .587F * p.y + .114F * p.z;
}
__global__ void luma_down_columns(const uchar4* in, unsigned char* out, int rows, int columns) {
  const int y = INDEX, x = ROW;
  if (x >= columns || y >= rows) return;
  const uchar4 p = in[y * columns + x];
  out[y * columns + x] = .299F * p.x + .587F * p.y + .114F * p.z;
}
__global__ void sobel_edges(const unsigned char* in, unsigned char* out, int w, int h) {
  const int x = INDEX, y = ROW;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  const unsigned char *up = in + (y - 1) * w + x, *at = up + w, *down = at + w;
  const float gx = up[1] - up[-1] + 2 * (at[1] - at[-1]) + down[1] - down[-1];
  const float gy = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
  out[y * w + x] = fminf(sqrtf(gx * gx + gy * gy), 255);
}
__constant__ float gauss[49];
__global__ void gaussian_square(const float* in, float* out, int w, int h) {
  const int x = INDEX, y = ROW;
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++) {
    for (int dx = -3; dx <= 3; dx++) {
      sum += gauss[(dy + 3) * 7 + dx + 3] *
             in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
    }
  }
  out[y * w + x] = sum;
}
__global__ void vertical_pass(const float* in, float* out, int w, int h, int radius) {
  const int x = INDEX, y = ROW;
  if (y < radius || y >= h - radius) return;
  float sum = 0;
  for (int k = -radius; k <= radius; k++) sum += gauss[k + radius] * in[(y + k) * w + x];
  out[y * w + x] = sum;
}
__global__ void resize_bilinear(const float* in, float* out, int from, int to) {
  const float u = INDEX * (from - 1.0F) / to, v = ROW * (from - 1.0F) / to;
  const int x = u, y = v;
  const float s = u - x, t = v - y, *p = in + y * from + x;
  out[ROW * to + INDEX] =
      (1 - t) * ((1 - s) * p[0] + s * p[1]) + t * ((1 - s) * p[from] + s * p[from + 1]);
}
__global__ void bilateral_filter(const float* in, float* out, int w, int radius) {
  const int i = (ROW + radius) * w + INDEX + radius;
  float sum = 0, weights = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      const float value = in[i + dy * w + dx], d = value - in[i];
      const float weight = expf(-(dx * dx + dy * dy) / 8.0F - d * d * 50);
      sum += weight * value;
      weights += weight;
    }
  }
  out[i] = sum / weights;
}
__global__ void equalise_pixels(const unsigned char* in, const float* cdf, unsigned char* out) {
  out[INDEX] = fminf(fmaxf(255 * (cdf[in[INDEX]] - cdf[0]) / (1 - cdf[0]), 0), 255);
}
__global__ void integral_rows(const float* in, float* out, int w) {
  float sum = 0;
  for (int x = 0; x < w; x++) out[INDEX * w + x] = sum += in[INDEX * w + x];
}
__global__ void integral_columns(const float* in, float* out, int w) {
  float sum = 0;
  for (int y = 0; y < w; y++) out[y * w + INDEX] = sum += in[y * w + INDEX];
}
__global__ void match_template(const unsigned char* image, const unsigned char* patch, int* score,
                               int w, int size) {
  int sum = 0;
  for (int y = 0; y < size; y++) {
    for (int x = 0; x < size; x++)
      sum += abs(image[(ROW + y) * w + INDEX + x] - patch[y * size + x]);
  }
  score[ROW * w + INDEX] = sum;
}
__global__ void hough_votes(const float* image, int* votes, int w, int angles) {
  if (image[ROW * w + INDEX] < 0.97F) return;
  for (int k = 0; k < angles; k++) {
    const float theta = k * 3.14159F / angles;
    const int rho = INDEX * __cosf(theta) + ROW * __sinf(theta) + w;
    atomicAdd(&votes[k * 3 * w + rho], 1);
  }
}
__global__ void turn_directly(const double* in, double* out, int rows, int columns) {
  const int c = INDEX, r = ROW;
  if (r < rows && c < columns) out[c * rows + r] = in[r * columns + c];
}
__global__ void turn_through_tile(const double* in, double* out, int rows, int columns) {
  __shared__ double tile[32][33];
  int c = INDEX, r = ROW;
  if (r < rows && c < columns) tile[threadIdx.y][threadIdx.x] = in[r * columns + c];
  __syncthreads();
  c = blockIdx.x * 32 + threadIdx.y;
  r = blockIdx.y * 32 + threadIdx.x;
  if (r < rows && c < columns) out[c * rows + r] = tile[threadIdx.x][threadIdx.y];
}
__global__ void minimum_modulo(const float* in, float* out, int n) {
  extern __shared__ float least[];
  const int t = threadIdx.x;
  least[t] = INDEX < n ? in[INDEX] : INFINITY;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) least[t] = fminf(least[t], least[t + s]);
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = least[0];
}
__global__ void minimum_halving(const float* in, float* out, int n) {
  extern __shared__ float least[];
  const int t = threadIdx.x;
  least[t] = INDEX < n ? in[INDEX] : INFINITY;
  for (int s = blockDim.x / 2; s >= 1; s /= 2) {
    __syncthreads();
    if (t < s && least[t + s] < least[t]) least[t] = least[t + s];
  }
  if (t == 0) out[blockIdx.x] = least[0];
}
__global__ void minimum_groups(const float* in, int* out, int n) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  float least = INFINITY;
  for (int i = INDEX; i < n; i += THREADS) least = fminf(least, in[i]);
  for (int s = 16; s > 0; s /= 2) least = fminf(least, warp.shfl_xor(least, s));
  if (warp.thread_rank() == 0) atomicMin(out, __float_as_int(least));
}
__global__ void argmax_rows(const float* in, int* out, int columns) {
  __shared__ float best[256];
  __shared__ int where[256];
  const int t = threadIdx.x;
  best[t] = -1;
  for (int c = t; c < columns; c += 256) {
    if (in[blockIdx.x * columns + c] > best[t]) {
      best[t] = in[blockIdx.x * columns + c];
      where[t] = c;
    }
  }
  for (int s = 128; s > 0; s >>= 1) {
    __syncthreads();
    if (t < s && best[t + s] > best[t]) {
      best[t] = best[t + s];
      where[t] = where[t + s];
    }
  }
  if (t == 0) out[blockIdx.x] = where[0];
}
__global__ void error_atomic_each(const float* a, const float* b, float* sum, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(sum, (a[i] - b[i]) * (a[i] - b[i]) / n);
}
__global__ void error_two_levels(const float* a, const float* b, float* sum, int n) {
  __shared__ float of_warp[32];
  const int i = INDEX;
  float value = warp_sum(i < n ? (a[i] - b[i]) * (a[i] - b[i]) : 0);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(sum, value / n);
}
__global__ void prefix_two_buffers(const unsigned* in, unsigned* out) {
  __shared__ unsigned buffer[2][1024];
  const int t = threadIdx.x;
  int from = 0;
  buffer[0][t] = in[INDEX];
  for (int s = 1; s < blockDim.x; s *= 2, from = 1 - from) {
    __syncthreads();
    buffer[1 - from][t] = buffer[from][t] + (t >= s ? buffer[from][t - s] : 0);
  }
  out[INDEX] = buffer[from][t];
}
__global__ void prefix_each_alone(const unsigned* in, unsigned* out) {
  unsigned sum = 0;
  for (int k = 0; k <= threadIdx.x; k++) sum += in[blockIdx.x * blockDim.x + k];
  out[INDEX] = sum;
}
__global__ void grades_global(const float* score, int* bins, int count, int n) {
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&bins[static_cast<int>(score[i] * count)], 1);
}
__global__ void grades_shared(const float* score, int* bins, int count, int n) {
  extern __shared__ int local[];
  for (int k = threadIdx.x; k < count; k += blockDim.x) local[k] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&local[static_cast<int>(score[i] * count)], 1);
  __syncthreads();
  for (int k = threadIdx.x; k < count; k += blockDim.x) atomicAdd(&bins[k], local[k]);
}
__global__ void keep_even(const unsigned* in, unsigned* out, unsigned* count, int n) {
  const int i = INDEX;
  if (i < n && in[i] % 2 == 0) out[atomicAdd(count, 1) % n] = in[i];
}
__global__ void merge_runs(const float* in, float* out, int width) {
  const int begin = INDEX * 2 * width, middle = begin + width, end = middle + width;
  int i = begin, j = middle;
  for (int k = begin; k < end; k++)
    out[k] = i < middle && (j >= end || in[i] <= in[j]) ? in[i++] : in[j++];
}
__global__ void odd_even_phase(const int* in, int* out, int phase, int n) {
  const int i = 2 * INDEX + phase;
  if (i + 1 < n && in[i] > in[i + 1]) {
    out[i] = in[i + 1];
    out[i + 1] = in[i];
  }
}
__global__ void linear_forward(const float* x, const float* w, const float* bias, float* y, int in,
                               int out) {
  const int sample = ROW, unit = INDEX;
  float sum = bias[unit];
  for (int k = 0; k < in; k++) sum += x[sample * in + k] * w[unit * in + k];
  y[sample * out + unit] = fmaxf(sum, 0);
}
__global__ void embedding_backward(const float* dy, const unsigned* token, float* dw, int width) {
  const int i = INDEX;
  atomicAdd(&dw[token[i / width] % 3000 * width + i % width], dy[i]);
}
__global__ void entropy_thread_per_row(const float* logits, float* loss, int classes) {
  const float* row = logits + INDEX * classes;
  float most = -INFINITY, sum = 0;
  for (int k = 0; k < classes; k++) most = fmaxf(most, row[k]);
  for (int k = 0; k < classes; k++) sum += expf(row[k] - most);
  loss[INDEX] = logf(sum) + most - row[0];
}
__global__ void entropy_block_per_row(const float* logits, float* loss, int classes) {
  __shared__ float part[128];
  const float* row = logits + blockIdx.x * classes;
  const int t = threadIdx.x;
  part[t] = 0;
  for (int k = t; k < classes; k += blockDim.x) part[t] += expf(row[k]);
  for (int s = 64; s > 0; s /= 2) {
    __syncthreads();
    if (t < s) part[t] += part[t + s];
  }
  if (t == 0) loss[blockIdx.x] = logf(part[0]) - row[0];
}
__global__ void causal_scores(const float* q, const float* k, float* scores, int tokens, int d) {
  const int i = INDEX, key = i % tokens, query = i / tokens % tokens, head = i / tokens / tokens;
  float dot = 0;
  if (key <= query) {
    for (int c = 0; c < d; c++)
      dot += q[(head * tokens + query) * d + c] * k[(head * tokens + key) * d + c];
  }
  scores[i] = key <= query ? dot / sqrtf(d) : -INFINITY;
}
__global__ void rotary_pairs(const float* x, float* y, int width) {
  const int pair = threadIdx.x, i = blockIdx.x * width + 2 * pair;
  const float angle = blockIdx.x * powf(10000, -2.0F * pair / width);
  y[i] = x[i] * cosf(angle) - x[i + 1] * sinf(angle);
  y[i + 1] = x[i] * sinf(angle) + x[i + 1] * cosf(angle);
}
__global__ void unroll_patches(const float* x, float* columns, int side, int k) {
  const int size = side - k + 1, i = INDEX, c = i / (size * size), at = i % (size * size);
  for (int p = 0; p < k; p++) {
    for (int q = 0; q < k; q++) {
      columns[((c * k + p) * k + q) * size * size + at] =
          x[(c * side + at / size + p) * side + at % size + q];
    }
  }
}
__global__ void dropout_hashed(const float* x, float* y, float p, unsigned seed) {
  unsigned h = INDEX ^ seed;
  h = (h ^ h >> 16) * 0x45d9f3b;
  h = (h ^ h >> 16) * 0x45d9f3b;
  y[INDEX] = h / 4294967296.0 < p ? 0 : x[INDEX] / (1 - p);
}
__global__ void quantise_bytes(const float4* x, char4* y, float scale) {
  const float4 v = x[INDEX];
  y[INDEX] = make_char4(roundf(v.x * scale), roundf(v.y * scale), roundf(v.z * scale),
                        roundf(v.w * scale));
}
__global__ void top_eight(const float* scores, float* out, int count) {
  float best[8] = {};
  for (int i = 0; i < count; i++) {
    const float value = scores[i * THREADS + INDEX];
    int at = 7;
    if (value <= best[at]) continue;
    for (; at > 0 && best[at - 1] < value; at--) best[at] = best[at - 1];
    best[at] = value;
  }
  for (int k = 0; k < 8; k++) out[INDEX * 8 + k] = best[k];
}
__global__ void count_words(const unsigned char* text, int* words, int n) {
  const int i = INDEX;
  const int starts = __syncthreads_count(i > 0 && i < n && text[i] > 40 && text[i - 1] <= 40);
  if (threadIdx.x == 0) atomicAdd(words, starts);
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20, kN = 1000000;
  const float *a = bench.in, *b = a + 4 * kM, *c = b + 4 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  float *out = bench.out, *zeros = out + 12 * kM;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  const unsigned* random = bench.random;
  const auto* numbers = reinterpret_cast<const int*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto* rgba = reinterpret_cast<const uchar4*>(random);
  const auto* pairs = reinterpret_cast<const float2*>(a);
  const dim3 square(16, 16), wide(32, 8), big(32, 32);

  RUN(triad_each, kN / 256 + 1, 256, doubles, d, e, 3, kN);
  RUN(triad_few_blocks, 32, 128, doubles, d, e, 3, kN);
  RUN(triad_sections, 100, 256, doubles, d, e, 3, kN);
  RUN(leaky_scalar, 2 * kN / 512 + 1, 512, a, out, 2 * kN);
  RUN(leaky_four_each, 2 * kN / 1024 + 1, 256, a, out, 2 * kN);
  RUN(leaky_half_warps, 2 * kN / 16, 16, a, out, 2 * kN);
  RUN(swap_ends, 3 * kN / 512 + 1, 256, zeros, 3 * kN);
  RUN(differences, 2 * kN / 1024 + 1, 1024, numbers, ints, 2 * kN);
  RUN(complex_product, 2 * kM / 256, 256, pairs, pairs + 2 * kM, bench.out_as<float2>());
  RUN(bias_rows, 2000 * 768 / 256, 256, zeros, a, 2000, 768);
  RUN(invert_rgba, 1920 * 1080 / 256, 256, pixels, 1920 * 1080);
  RUN(luma_uchar4, dim3(50, 113), wide, rgba, pixels, 900, 1600);
  RUN(luma_down_columns, dim3(29, 200), wide, rgba, pixels, 900, 1600);
  RUN(sobel_edges, dim3(80, 60), square, bytes, pixels, 1280, 960);
  RUN(gaussian_square, dim3(32, 32), square, a, out, 512, 512);
  RUN(vertical_pass, dim3(32, 96), wide, a, out, 1024, 768, 7);
  RUN(resize_bilinear, dim3(75, 75), square, a, out, 700, 1200);
  RUN(bilateral_filter, dim3(25, 25), square, a, out, 404, 2);
  RUN(equalise_pixels, 2 * kM / 512, 512, bytes, a, pixels);
  RUN(integral_rows, 12, 64, a, out, 768);
  RUN(integral_columns, 12, 64, a, out, 768);
  RUN(match_template, dim3(16, 16), square, bytes, bytes + kM, ints, 300, 12);
  RUN(hough_votes, dim3(20, 20), square, a, ints, 320, 90);
  RUN(turn_directly, dim3(47, 32), big, d, doubles, 1000, 1500);
  RUN(turn_through_tile, dim3(47, 32), big, d, doubles, 1000, 1500);
  RUN_SHARED(minimum_modulo, kN / 512 + 1, 512, 2048, a, out, kN);
  RUN_SHARED(minimum_halving, kN / 512 + 1, 512, 2048, a, out, kN);
  RUN(minimum_groups, 120, 256, a, ints, kN);
  RUN(argmax_rows, 1000, 256, a, ints, 2000);
  RUN(error_atomic_each, kN / 256 + 1, 256, a, b, zeros, kN);
  RUN(error_two_levels, kN / 256 + 1, 256, a, b, zeros, kN);
  RUN(prefix_two_buffers, 200, 1024, random, words);
  RUN(prefix_each_alone, 200, 1024, random, words);
  RUN(grades_global, 512, 256, a, ints, 1000, kN);
  RUN_SHARED(grades_shared, 512, 256, 4000, a, ints, 1000, kN);
  RUN(keep_even, kN / 256 + 1, 256, random, words + 1, words, kN);
  RUN(merge_runs, 64, 128, a, out, 32);
  RUN(odd_even_phase, kN / 256 + 1, 256, numbers, ints, 1, 2 * kN);
  RUN(linear_forward, dim3(16, 8), square, a, b, c, out, 784, 256);
  RUN(embedding_backward, 4096, 256, a, random, zeros, 256);
  RUN(entropy_thread_per_row, 8, 256, a, out, 1000);
  RUN(entropy_block_per_row, 2048, 128, a, out, 1000);
  RUN(causal_scores, 8 * 192 * 192 / 256, 256, a, b, out, 192, 64);
  RUN(rotary_pairs, 4096, 128, a, out, 256);
  RUN(unroll_patches, 64 * 60 * 60 / 256, 256, a, out, 62, 3);
  RUN(dropout_hashed, 3 * kM / 2 / 256, 256, a, out, 0.1F, 42);
  RUN(quantise_bytes, kM / 256, 256, reinterpret_cast<const float4*>(a), bench.out_as<char4>(), 99);
  RUN(top_eight, 80, 128, a, out, 100);
  RUN(count_words, 2 * kN / 256 + 1, 256, bytes, ints, 2 * kN);
  return bench.finish();
}
