// Kernels of many kinds. Those that share a first word do one job.
#include "bench.h"

__global__ void multiply_integers(const int* a, const int* b, int* c, int m, int k, int n) {
  const int row = ROW, col = INDEX;
  if (row >= m || col >= n) return;
  unsigned sum = 0;
  for (int i = 0; i < k; ++i) sum += static_cast<unsigned>(a[row * k + i]) * b[i * n + col];
  c[row * n + col] = sum;
}
__global__ void multiply_row_per_block(const int* a, const int* b, int* c, int k) {
  extern __shared__ unsigned row[];
  for (int i = threadIdx.x; i < k; i += blockDim.x) row[i] = a[blockIdx.x * k + i];
  __syncthreads();
  unsigned sum = 0;
  for (int i = 0; i < k; ++i) sum += row[i] * b[i * blockDim.x + threadIdx.x];
  c[INDEX] = sum;
}
__global__ void shortest_via_one(const float* d, float* next, int n) {
  const int i = ROW, j = INDEX;
  float best = INFINITY;
  for (int k = 0; k < n; k++) best = fminf(best, d[i * n + k] + d[k * n + j]);
  next[i * n + j] = best;
}
__global__ void transposed_matvec(const double* a, const double* x, double* y, int rows) {
  double sum = 0;
  for (int r = 0; r < rows; r++) sum += a[r * THREADS + INDEX] * x[r];
  y[INDEX] = sum;
}
__global__ void mean_of_frames(const unsigned char* video, float* mean, int frames) {
  int sum = 0;
  for (int f = 0; f < frames; f++) sum += video[f * THREADS + INDEX];
  mean[INDEX] = static_cast<float>(sum) / frames;
}
__global__ void cosine_threads(const float* rows, const float* query, float* out, int d) {
  float dot = 0, norm = 0;
  for (int k = 0; k < d; k++) {
    dot += rows[INDEX * d + k] * query[k];
    norm += rows[INDEX * d + k] * rows[INDEX * d + k];
  }
  out[INDEX] = dot * rsqrtf(norm);
}
__global__ void cosine_warps(const float* rows, const float* query, float* out, int d) {
  const int row = INDEX / 32;
  float dot = 0, norm = 0;
  for (int k = threadIdx.x % 32; k < d; k += 32) {
    dot += rows[row * d + k] * query[k];
    norm += rows[row * d + k] * rows[row * d + k];
  }
  dot = warp_sum(dot);
  norm = warp_sum(norm);
  if (threadIdx.x % 32 == 0) out[row] = dot * rsqrtf(norm);
}
__global__ void moving_average(const float* in, float* out, int n, int window) {
  const int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int k = max(0, i - window + 1); k <= i; k++) sum += in[k];
  out[i] = sum / min(window, i + 1);
}
__global__ void erode_mask(const unsigned char* in, unsigned char* out, int w, int h, int r) {
  const int x = INDEX, y = ROW;
  int least = 255;
  for (int v = max(y - r, 0); v <= min(y + r, h - 1); v++) {
    for (int u = max(x - r, 0); u <= min(x + r, w - 1); u++) least = min(least, in[v * w + u]);
  }
  out[y * w + x] = least;
}
__global__ void mirror_rgb(const unsigned char* in, unsigned char* out, int w) {
  const int x = INDEX, y = ROW;
  for (int c = 0; c < 3; c++) out[3 * (y * w + w - 1 - x) + c] = in[3 * (y * w + x) + c];
}
__global__ void blend_gamma(const float* a, const float* b, float* out, float alpha, int n) {
  for (int i = INDEX; i < n; i += THREADS)
    out[i] = powf(alpha * a[i] + (1 - alpha) * b[i], 1 / 2.2F);
}
__global__ void double_the_size(const float* in, float* out, int w) {
  const float value = in[ROW * w + INDEX];
  for (int dy = 0; dy < 2; dy++) {
    for (int dx = 0; dx < 2; dx++) out[(2 * ROW + dy) * 2 * w + 2 * INDEX + dx] = value;
  }
}
__global__ void channels_last(const float* in, float* out, int channels, int pixels) {
  const int i = INDEX;
  out[i % pixels * channels + i / pixels] = in[i];
}
__global__ void one_hot(const unsigned* label, float* out, int classes) {
  for (int k = 0; k < classes; k++) out[INDEX * classes + k] = label[INDEX] % classes == k;
}
__global__ void lstm_gates(const float* gates, float* cell, float* hidden, int width) {
  const int i = INDEX;
  const float* g = gates + i / width * 4 * width + i % width;
  const auto sigmoid = [](float x) { return 1 / (1 + expf(-x)); };
  cell[i] = sigmoid(g[0]) * cell[i] + sigmoid(g[width]) * tanhf(g[2 * width]);
  hidden[i] = sigmoid(g[3 * width]) * tanhf(cell[i]);
}
__global__ void spread_atomic_each(const float* in, float* sums, int n) {
  const int i = INDEX;
  if (i >= n) return;
  atomicAdd(&sums[0], in[i]);
  atomicAdd(&sums[1], in[i] * in[i]);
}
__global__ void spread_first_add(const float* in, float2* sums, int n) {
  __shared__ float2 part[512];
  const int t = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + t;
  const float a = i < n ? in[i] : 0, b = i + 512 < n ? in[i + 512] : 0;
  part[t] = {a + b, a * a + b * b};
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) part[t] = {part[t].x + part[t + s].x, part[t].y + part[t + s].y};
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}
__global__ void joint_histogram(const unsigned char* a, const unsigned char* b, int* bins) {
  atomicAdd(&bins[a[INDEX] / 2 * 128 + b[INDEX] / 2], 1);
}
__global__ void add_block_offsets(unsigned* values, const unsigned* offsets) {
  if (blockIdx.x > 0) values[INDEX] += offsets[blockIdx.x - 1];
}
__global__ void rank_within_block(const unsigned* in, unsigned* out) {
  __shared__ unsigned keys[256];
  const unsigned mine = keys[threadIdx.x] = in[INDEX];
  __syncthreads();
  int rank = 0;
  for (int k = 0; k < blockDim.x; k++) rank += keys[k] < mine;
  out[blockIdx.x * blockDim.x + rank] = mine;
}
__global__ void haversine(const double* lat, const double* lon, double* out) {
  const double a = sin((lat[INDEX] - 0.7) / 2), b = sin((lon[INDEX] - 0.2) / 2);
  out[INDEX] = 12742 * asin(sqrt(a * a + cos(0.7) * cos(lat[INDEX]) * b * b));
}
__global__ void voronoi_cells(const float2* seeds, int* owner, int n, int count) {
  const float x = 1.0F * INDEX / n, y = 1.0F * ROW / n;
  float nearest = 9;
  int which = 0;
  for (int k = 0; k < count; k++) {
    const float d = fabsf(seeds[k].x - x) + fabsf(seeds[k].y - y);
    if (d < nearest) {
      nearest = d;
      which = k;
    }
  }
  owner[ROW * n + INDEX] = which;
}
__global__ void reaction_step(const float* u, const float* v, float* next, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  const int left = y * n + (x + n - 1) % n, right = y * n + (x + 1) % n;
  const int up = (y + n - 1) % n * n + x, down = (y + 1) % n * n + x;
  const float r = u[i] * v[i] * v[i];
  next[i] = u[i] + 0.2F * (u[left] + u[right] + u[up] + u[down] - 4 * u[i]) - r;
  next[n * n + i] = v[i] + 0.1F * (v[left] + v[right] + v[up] + v[down] - 4 * v[i]) + r;
}
__global__ void divisor_sums(int* out) {
  const int n = INDEX + 2;
  int sum = 1;
  for (int d = 2; d * d <= n; d++) {
    if (n % d == 0) sum += d + n / d;
  }
  out[INDEX] = sum;
}
__global__ void hash_strings(const unsigned char* text, unsigned long long* out, int length) {
  unsigned long long hash = 14695981039346656037ULL;
  for (int k = 0; k < length; k++) hash = (hash ^ text[INDEX * length + k]) * 1099511628211ULL;
  out[INDEX] = hash;
}
__global__ void leibniz_series(double* partial, int terms) {
  double sum = 0;
  for (int k = INDEX; k < terms; k += THREADS) sum += (k % 2 == 0 ? 4.0 : -4.0) / (2 * k + 1);
  partial[INDEX] = sum;
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20;
  const float *a = bench.in, *b = a + 4 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  float *out = bench.out, *zeros = out + 12 * kM;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  const unsigned* random = bench.random;
  const auto* numbers = reinterpret_cast<const int*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const dim3 square(16, 16), wide(32, 8);

  RUN(multiply_integers, dim3(20, 25), square, numbers, numbers + kM, ints, 400, 200, 320);
  RUN_SHARED(multiply_row_per_block, 400, 320, 800, numbers, numbers + kM, ints, 200);
  RUN(shortest_via_one, dim3(10, 40), wide, a, out, 320);
  RUN(transposed_matvec, 12, 256, d, e, doubles, 700);
  RUN(mean_of_frames, 300, 256, bytes, out, 60);
  RUN(cosine_threads, 80, 128, a, b, out, 300);
  RUN(cosine_warps, 2560, 128, a, b, out, 300);
  RUN(moving_average, 1954, 256, a, out, 500000, 50);
  RUN(erode_mask, dim3(50, 40), square, bytes, pixels, 800, 640, 2);
  RUN(mirror_rgb, dim3(60, 135), wide, bytes, pixels, 1920);
  RUN(blend_gamma, 1024, 256, a, b, out, 0.3F, 1500000);
  RUN(double_the_size, dim3(60, 60), square, a, out, 960);
  RUN(channels_last, 24 * 224 * 224 / 256, 256, a, out, 24, 224 * 224);
  RUN(one_hot, 500, 128, random, out, 10);
  RUN(lstm_gates, 2048, 256, a, zeros, out, 512);
  RUN(spread_atomic_each, 3907, 256, a, zeros, 1000000);
  RUN(spread_first_add, 977, 512, a, bench.out_as<float2>(), 1000000);
  RUN(joint_histogram, 4096, 256, bytes, bytes + kM, ints);
  RUN(add_block_offsets, 2500, 1024, words, random);
  RUN(rank_within_block, 800, 256, random, words);
  RUN(haversine, 2000, 256, d, e, doubles);
  RUN(voronoi_cells, dim3(32, 32), square, reinterpret_cast<const float2*>(a), ints, 512, 64);
  RUN(reaction_step, dim3(64, 64), square, a, b, out, 1024);
  RUN(divisor_sums, 300, 256, ints);
  RUN(hash_strings, 400, 128, bytes, bench.out_as<unsigned long long>(), 40);
  RUN(leibniz_series, 80, 256, doubles, 5000000);
  return bench.finish();
}
