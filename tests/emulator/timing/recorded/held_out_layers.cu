// Neural network layers as learners write them, whose times played no part in making the model.
// Those that share a first word do one job.
#include <cuda_fp16.h>
#include <mma.h>

#include <cfloat>

#include "bench.h"

constexpr int kM = 1 << 20;
constexpr float kEpsilon = 1e-5F;

// For blocks of 256 threads, all of which get the result.
template <bool kMaximum = false>
__device__ float block_reduce(float value) {
  __shared__ float partial[256];
  const int t = threadIdx.x;
  partial[t] = value;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) {
      partial[t] = kMaximum ? fmaxf(partial[t], partial[t + step]) : partial[t] + partial[t + step];
    }
    __syncthreads();
  }
  const float result = partial[0];
  __syncthreads();
  return result;
}
__device__ float all_lanes_sum(float value) { return __shfl_sync(~0U, warp_sum(value), 0); }
__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// Activations.
__global__ void silu_scalar(const float* x, float* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = x[i] * sigmoid(x[i]);
}
__global__ void silu_grid_stride(const float* x, float* y, int n) {
  for (int i = INDEX; i < n; i += THREADS) y[i] = x[i] * sigmoid(x[i]);
}
__global__ void silu_float4(const float4* x, float4* y, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float4 v = x[i];
  y[i] = {v.x * sigmoid(v.x), v.y * sigmoid(v.y), v.z * sigmoid(v.z), v.w * sigmoid(v.w)};
}
__global__ void hardswish(const float* x, float* y, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float v = x[i];
  y[i] = v <= -3 ? 0 : v >= 3 ? v : v * (v + 3) / 6;
}
__global__ void drelu(const float* x, const float* dy, float* dx, int n) {
  const int i = INDEX;
  if (i < n) dx[i] = x[i] > 0 ? dy[i] : 0;
}
__global__ void dgelu(const float* x, const float* dy, float* dx, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float v = x[i], cdf = 0.5F * (1 + erff(v / sqrtf(2.0F)));
  dx[i] = dy[i] * (cdf + v * 0.39894228F * expf(-0.5F * v * v));
}
__global__ void reglu_half(const __half* gate, const __half* up, __half* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = __float2half(fmaxf(__half2float(gate[i]), 0) * __half2float(up[i]));
}
__global__ void reglu_half2(const __half2* gate, const __half2* up, __half2* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = __hmul2(__hmax2(gate[i], __float2half2_rn(0)), up[i]);
}

// Softmax and its gradient.
__global__ void probabilities_per_element(const float* x, float* y, int rows, int width) {
  const int column = INDEX, row = ROW;
  if (row >= rows || column >= width) return;
  float top = -FLT_MAX, sum = 0;
  for (int j = 0; j < width; ++j) top = fmaxf(top, x[row * width + j]);
  for (int j = 0; j < width; ++j) sum += expf(x[row * width + j] - top);
  y[row * width + column] = expf(x[row * width + column] - top) / sum;
}
__global__ void probabilities_block_tree(const float* x, float* y, int width) {
  x += blockIdx.x * width;
  y += blockIdx.x * width;
  float top = -FLT_MAX, sum = 0;
  for (int j = threadIdx.x; j < width; j += blockDim.x) top = fmaxf(top, x[j]);
  top = block_reduce<true>(top);
  for (int j = threadIdx.x; j < width; j += blockDim.x) sum += y[j] = expf(x[j] - top);
  sum = block_reduce(sum);
  for (int j = threadIdx.x; j < width; j += blockDim.x) y[j] /= sum;
}
__global__ void probabilities_online(const float* x, float* y, int rows, int width) {
  const int row = INDEX;
  if (row >= rows) return;
  float top = -FLT_MAX, sum = 0;
  for (int j = 0; j < width; ++j) {
    const float v = x[row * width + j];
    if (v > top) {
      sum *= expf(top - v);
      top = v;
    }
    sum += expf(v - top);
  }
  for (int j = 0; j < width; ++j) y[row * width + j] = expf(x[row * width + j] - top) / sum;
}
__global__ void dsoftmax_threads(const float* y, const float* dy, float* dx, int width) {
  const int first = INDEX * width;
  float dot = 0;
  for (int j = 0; j < width; ++j) dot += y[first + j] * dy[first + j];
  for (int j = 0; j < width; ++j) dx[first + j] = y[first + j] * (dy[first + j] - dot);
}
__global__ void dsoftmax_blocks(const float* y, const float* dy, float* dx, int width) {
  const int first = blockIdx.x * width + threadIdx.x, end = (blockIdx.x + 1) * width;
  float dot = 0;
  for (int i = first; i < end; i += blockDim.x) dot += y[i] * dy[i];
  dot = block_reduce(dot);
  for (int i = first; i < end; i += blockDim.x) dx[i] = y[i] * (dy[i] - dot);
}

// Losses.
__global__ void kldiv_atomic(const float* p, const float* q, float* loss, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(loss, p[i] * logf((p[i] + kEpsilon) / (q[i] + kEpsilon)));
}
__global__ void kldiv_tree(const float* p, const float* q, float* loss, int n) {
  const int i = INDEX;
  const float sum = block_reduce(i < n ? p[i] * logf((p[i] + kEpsilon) / (q[i] + kEpsilon)) : 0);
  if (threadIdx.x == 0) atomicAdd(loss, sum);
}
__global__ void kldiv_shuffles(const float* p, const float* q, float* loss, int n) {
  const int i = INDEX;
  const float sum = warp_sum(i < n ? p[i] * logf((p[i] + kEpsilon) / (q[i] + kEpsilon)) : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(loss, sum);
}
__global__ void focal_loss(const float* x, const unsigned* labels, float* y, float gamma, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float p = sigmoid(x[i]), right = labels[i] % 2 ? p : 1 - p;
  y[i] = -0.25F * powf(1 - right, gamma) * logf(right + kEpsilon);
}
__global__ void hinge_multiclass(const float* x, const unsigned* labels, float* y, int n, int k) {
  const int i = INDEX;
  if (i >= n) return;
  const int label = labels[i] % k;
  float sum = 0;
  for (int c = 0; c < k; ++c) {
    if (c != label) sum += fmaxf(0, 1 + x[i * k + c] - x[i * k + label]);
  }
  y[i] = sum / k;
}
__global__ void perplexity_terms(const float* x, const unsigned* labels, float* y, int words) {
  x += blockIdx.x * words;
  float top = -FLT_MAX, sum = 0;
  for (int j = threadIdx.x; j < words; j += blockDim.x) top = fmaxf(top, x[j]);
  top = block_reduce<true>(top);
  for (int j = threadIdx.x; j < words; j += blockDim.x) sum += __expf(x[j] - top);
  sum = block_reduce(sum);
  if (threadIdx.x == 0) y[blockIdx.x] = top + logf(sum) - x[labels[blockIdx.x] % words];
}

// Normalisations. `affine` holds all the scales, then all the shifts.
__global__ void lnorm_threads(const float* x, const float* affine, float* y, int width) {
  x += INDEX * width;
  y += INDEX * width;
  float mean = 0, variance = 0;
  for (int j = 0; j < width; ++j) mean += x[j];
  mean /= width;
  for (int j = 0; j < width; ++j) variance += (x[j] - mean) * (x[j] - mean);
  const float deviation = sqrtf(variance / width + kEpsilon);
  for (int j = 0; j < width; ++j) y[j] = affine[j] * (x[j] - mean) / deviation + affine[width + j];
}
__global__ void lnorm_cached_row(const float* x, const float* affine, float* y, int width) {
  extern __shared__ float cache[];
  const int t = threadIdx.x, first = blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int j = t; j < width; j += blockDim.x) sum += cache[j] = x[first + j];
  const float mean = block_reduce(sum) / width;
  for (int j = t; j < width; j += blockDim.x) squares += (cache[j] - mean) * (cache[j] - mean);
  const float scale = rsqrtf(block_reduce(squares) / width + kEpsilon);
  for (int j = t; j < width; j += blockDim.x) {
    y[first + j] = affine[j] * (cache[j] - mean) * scale + affine[width + j];
  }
}
__global__ void lnorm_warps(const float* x, const float* affine, float* y, int width) {
  const int lane = threadIdx.x % 32, first = INDEX / 32 * width;
  float sum = 0, squares = 0;
  for (int j = lane; j < width; j += 32) {
    sum += x[first + j];
    squares += x[first + j] * x[first + j];
  }
  const float mean = all_lanes_sum(sum) / width;
  const float scale = rsqrtf(all_lanes_sum(squares) / width - mean * mean + kEpsilon);
  for (int j = lane; j < width; j += 32) {
    y[first + j] = affine[j] * (x[first + j] - mean) * scale + affine[width + j];
  }
}
__global__ void dgamma_columns(const float* x, const float* dy, float* dg, int rows, int width) {
  const int j = INDEX;
  float sum = 0;
  for (int row = 0; row < rows; ++row) sum += x[row * width + j] * dy[row * width + j];
  dg[j] = sum;
}
__global__ void dgamma_atomic(const float* x, const float* dy, float* dg, int rows, int width) {
  const int i = INDEX;
  if (i < rows * width) atomicAdd(&dg[i % width], x[i] * dy[i]);
}
__global__ void instancenorm(const float* x, float* y, int area) {
  const int first = blockIdx.x * area + threadIdx.x, end = (blockIdx.x + 1) * area;
  float sum = 0, squares = 0;
  for (int i = first; i < end; i += blockDim.x) sum += x[i];
  const float mean = block_reduce(sum) / area;
  for (int i = first; i < end; i += blockDim.x) squares += (x[i] - mean) * (x[i] - mean);
  const float scale = rsqrtf(block_reduce(squares) / area + kEpsilon);
  for (int i = first; i < end; i += blockDim.x) y[i] = (x[i] - mean) * scale;
}
__global__ void frozen_batchnorm(const float* x, const float* mean, const float* variance,
                                 const float* affine, float* y, int channels, int area, int n) {
  const int i = INDEX, c = i / area % channels;
  if (i >= n) return;
  y[i] = affine[c] * (x[i] - mean[c]) / sqrtf(variance[c] + kEpsilon) + affine[channels + c];
}
__global__ void dbatchnorm(const float* x, const float* dy, const float* scale, float* dx,
                           int batch, int area) {
  const int c = blockIdx.x, count = batch * area;
  const auto at = [&](int i) { return (i / area * gridDim.x + c) * area + i % area; };
  float sum = 0, dot = 0;
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    sum += dy[at(i)];
    dot += dy[at(i)] * x[at(i)];
  }
  sum = block_reduce(sum) / count;
  dot = block_reduce(dot) / count;
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    dx[at(i)] = scale[c] * (dy[at(i)] - sum - x[at(i)] * dot);
  }
}

// Matrix products: m by k times k by n, whose sides the tiles divide.
__global__ void hidden_naive(const float* x, const float* w, const float* bias, float* y, int k,
                             int n) {
  const int column = INDEX, row = ROW;
  float sum = bias[column];
  for (int i = 0; i < k; ++i) sum += x[row * k + i] * w[i * n + column];
  y[row * n + column] = fmaxf(sum, 0);
}
__global__ void hidden_tiled(const float* x, const float* w, const float* bias, float* y, int k,
                             int n) {
  __shared__ float xs[16][16], ws[16][16];
  const int column = INDEX, row = ROW, tx = threadIdx.x, ty = threadIdx.y;
  float sum = bias[column];
  for (int first = 0; first < k; first += 16) {
    xs[ty][tx] = x[row * k + first + tx];
    ws[ty][tx] = w[(first + ty) * n + column];
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += xs[ty][i] * ws[i][tx];
    __syncthreads();
  }
  y[row * n + column] = fmaxf(sum, 0);
}
__global__ void hidden_registers(const float* x, const float* w, const float* bias, float* y, int k,
                                 int n) {
  __shared__ float xs[64][16], ws[16][64];
  const int t = threadIdx.x, top = blockIdx.y * 64, left = blockIdx.x * 64;
  const int row = t / 16 * 4, column = t % 16 * 4;
  float sums[4][4] = {};
  for (int first = 0; first < k; first += 16) {
    for (int i = t; i < 1024; i += 256) {
      xs[i / 16][i % 16] = x[(top + i / 16) * k + first + i % 16];
      ws[i / 64][i % 64] = w[(first + i / 64) * n + left + i % 64];
    }
    __syncthreads();
    for (int i = 0; i < 16; ++i)
      for (int r = 0; r < 4; ++r)
        for (int c = 0; c < 4; ++c) sums[r][c] += xs[row + r][i] * ws[i][column + c];
    __syncthreads();
  }
  for (int r = 0; r < 4; ++r)
    for (int c = 0; c < 4; ++c)
      y[(top + row + r) * n + left + column + c] = fmaxf(sums[r][c] + bias[left + column + c], 0);
}
__global__ void dinput_naive(const float* dy, const float* w, float* dx, int k, int n) {
  const int column = INDEX, row = ROW;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += dy[row * k + i] * w[column * k + i];
  dx[row * n + column] = sum;
}
__global__ void dinput_tiled(const float* dy, const float* w, float* dx, int k, int n) {
  __shared__ float ds[32][32], ws[32][33];
  const int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0;
  for (int first = 0; first < k; first += 32) {
    ds[ty][tx] = dy[ROW * k + first + tx];
    ws[ty][tx] = w[(blockIdx.x * 32 + ty) * k + first + tx];
    __syncthreads();
    for (int i = 0; i < 32; ++i) sum += ds[ty][i] * ws[tx][i];
    __syncthreads();
  }
  dx[ROW * n + INDEX] = sum;
}
__global__ void halfmm_naive(const __half* x, const __half* w, float* y, int k, int n) {
  const int column = INDEX, row = ROW;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += __half2float(x[row * k + i]) * __half2float(w[i * n + column]);
  y[row * n + column] = sum;
}
__global__ void halfmm_wmma(const __half* x, const __half* w, float* y, int k, int n) {
  namespace wmma = nvcuda::wmma;
  const int column = INDEX / 32 * 16, row = ROW * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> xs;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> ws;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0F);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(xs, x + row * k + i, k);
    wmma::load_matrix_sync(ws, w + i * n + column, n);
    wmma::mma_sync(sums, xs, ws, sums);
  }
  wmma::store_matrix_sync(y + row * n + column, sums, n, wmma::mem_row_major);
}
__global__ void int8_layer(const signed char* x, const signed char* w, float* y, int k, int n) {
  const int column = INDEX, row = ROW;
  int sum = 0;
  for (int i = 0; i < k; ++i) sum += x[row * k + i] * w[i * n + column];
  y[row * n + column] = sum * 0.002F;
}
__global__ void vocabulary_logits(const __half2* w, const __half2* x, float* y, int pairs) {
  const int word = INDEX / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int i = lane; i < pairs; i += 32) {
    const float2 u = __half22float2(w[word * pairs + i]), v = __half22float2(x[i]);
    sum += u.x * v.x + u.y * v.y;
  }
  sum = warp_sum(sum);
  if (lane == 0) y[word] = sum;
}

// Attention and the rest of a transformer.
__global__ void decode_thread_per_key(const float* q, const float* keys, float* y, int length,
                                      int d) {
  const int head = blockIdx.y, key = head * length + INDEX;
  float sum = 0;
  for (int i = 0; i < d; ++i) sum += q[head * d + i] * keys[key * d + i];
  y[key] = sum / sqrtf(d);
}
__global__ void decode_warp_per_key(const float* q, const float* keys, float* y, int length,
                                    int d) {
  const int head = blockIdx.y, key = head * length + INDEX / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int i = lane; i < d; i += 32) sum += q[head * d + i] * keys[key * d + i];
  sum = warp_sum(sum);
  if (lane == 0) y[key] = sum / sqrtf(d);
}
__global__ void alibi_mask(const float* scores, float* y, int length) {
  const int key = INDEX, query = ROW, i = (blockIdx.z * length + query) * length + key;
  const float slope = exp2f(-8.0F * (blockIdx.z + 1) / gridDim.z);
  y[i] = key > query ? -FLT_MAX : scores[i] - slope * (query - key);
}
__global__ void mix_values(const float* p, const float* v, float* y, int length) {
  const int d = blockDim.x, head = blockIdx.y, query = head * length + blockIdx.x;
  float sum = 0;
  for (int j = 0; j < length; ++j) {
    sum += p[query * length + j] * v[(head * length + j) * d + threadIdx.x];
  }
  y[query * d + threadIdx.x] = sum;
}
__global__ void sliding_attention(const float* q, const float* k, const float* v, float* y,
                                  int window) {
  constexpr int kD = 32;
  const int i = INDEX;
  float query[kD], mixed[kD] = {}, top = -FLT_MAX, sum = 0;
  for (int d = 0; d < kD; ++d) query[d] = q[i * kD + d] * rsqrtf(kD);
  for (int j = max(0, i - window + 1); j <= i; ++j) {
    float score = 0;
    for (int d = 0; d < kD; ++d) score += query[d] * k[j * kD + d];
    const float higher = fmaxf(top, score), old = expf(top - higher), p = expf(score - higher);
    for (int d = 0; d < kD; ++d) mixed[d] = mixed[d] * old + p * v[j * kD + d];
    sum = sum * old + p;
    top = higher;
  }
  for (int d = 0; d < kD; ++d) y[i * kD + d] = mixed[d] / sum;
}
__global__ void qkv_unpack(const float* x, float* y, int heads, int length, int d) {
  const int i = INDEX, width = heads * d, n = length * width;
  const int from = i / d % length * 3 * width + i / (d * length) * d + i % d;
  for (int part = 0; part < 3; ++part) y[part * n + i] = x[from + part * width];
}
__global__ void rope_halves(const float* x, float* y, int heads) {
  const int half = blockDim.x, i = (blockIdx.x * heads + blockIdx.y) * 2 * half + threadIdx.x;
  const float angle = blockIdx.x / powf(10000.0F, static_cast<float>(threadIdx.x) / half);
  const float u = x[i], v = x[i + half], c = cosf(angle), s = sinf(angle);
  y[i] = u * c - v * s;
  y[i + half] = u * s + v * c;
}
__global__ void tokens_plus_positions(const unsigned* tokens, const float* table,
                                      const float* positions, float* y, int length, int width) {
  const int token = tokens[blockIdx.x] % 10000, position = blockIdx.x % length;
  for (int j = threadIdx.x; j < width; j += blockDim.x) {
    y[blockIdx.x * width + j] = table[token * width + j] + positions[position * width + j];
  }
}
__global__ void greedy_token(const float* logits, int* tokens, int words) {
  __shared__ float values[512];
  __shared__ int places[512];
  const int t = threadIdx.x;
  float best = -FLT_MAX;
  int place = 0;
  for (int j = t; j < words; j += blockDim.x) {
    const float v = logits[blockIdx.x * words + j];
    if (v > best) best = v, place = j;
  }
  values[t] = best;
  places[t] = place;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step && values[t + step] > values[t]) {
      values[t] = values[t + step];
      places[t] = places[t + step];
    }
  }
  if (t == 0) tokens[blockIdx.x] = places[0];
}
__global__ void gru_cell(const float* x, const float* h, const float* old, float* y, int width) {
  const int i = blockIdx.y * width + INDEX, g = blockIdx.y * 3 * width + INDEX;
  const float reset = sigmoid(x[g] + h[g]), keep = sigmoid(x[g + width] + h[g + width]);
  y[i] = keep * old[i] + (1 - keep) * tanhf(x[g + 2 * width] + reset * h[g + 2 * width]);
}

// Convolution and pooling.
__constant__ float stem_weights[16 * 27];
__device__ float stem_pixel(const float* x, const float* w, int side) {
  const int column = INDEX, row = ROW;
  float sum = 0;
  for (int c = 0; c < 3; ++c)
    for (int r = 0; r < 3; ++r)
      for (int s = 0; s < 3; ++s) {
        const int v = row + r - 1, u = column + s - 1;
        if (v < 0 || v >= side || u < 0 || u >= side) continue;
        sum += x[(c * side + v) * side + u] * w[c * 9 + r * 3 + s];
      }
  return fmaxf(sum, 0);
}
__global__ void stem_global(const float* x, const float* w, float* y, int side) {
  y[(blockIdx.z * side + ROW) * side + INDEX] = stem_pixel(x, w + blockIdx.z * 27, side);
}
__global__ void stem_constant(const float* x, float* y, int side) {
  y[(blockIdx.z * side + ROW) * side + INDEX] = stem_pixel(x, stem_weights + blockIdx.z * 27, side);
}
__global__ void stem_shared(const float* x, float* y, int side) {
  __shared__ float tile[3][18][18];
  const int tx = threadIdx.x, ty = threadIdx.y;
  for (int i = ty * 16 + tx; i < 3 * 18 * 18; i += 256) {
    const int c = i / (18 * 18), r = i / 18 % 18, s = i % 18;
    const int v = blockIdx.y * 16 + r - 1, u = blockIdx.x * 16 + s - 1;
    tile[c][r][s] = v >= 0 && v < side && u >= 0 && u < side ? x[(c * side + v) * side + u] : 0;
  }
  __syncthreads();
  for (int f = 0; f < 16; ++f) {
    float sum = 0;
    for (int c = 0; c < 3; ++c)
      for (int r = 0; r < 3; ++r)
        for (int s = 0; s < 3; ++s)
          sum += tile[c][ty + r][tx + s] * stem_weights[f * 27 + c * 9 + r * 3 + s];
    y[(f * side + ROW) * side + INDEX] = fmaxf(sum, 0);
  }
}
__global__ void pointwise_conv(const float* x, const float* w, float* y, int channels, int area) {
  const int pixel = INDEX, f = blockIdx.y;
  if (pixel >= area) return;
  float sum = 0;
  for (int c = 0; c < channels; ++c) sum += w[f * channels + c] * x[c * area + pixel];
  y[f * area + pixel] = sum;
}
__global__ void dilated_conv1d(const float* x, const float* w, float* y, int channels, int length,
                               int taps, int dilation) {
  const int t = INDEX, f = blockIdx.y;
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int j = 0; j < taps; ++j) {
      const int from = t - j * dilation;
      if (from >= 0) sum += w[(f * channels + c) * taps + j] * x[c * length + from];
    }
  y[f * length + t] = tanhf(sum);
}
__global__ void dimage_full_conv(const float* dy, const float* w, float* dx, int filters, int k) {
  const int side = blockDim.x, small = side - k + 1, image = blockIdx.y, c = blockIdx.x;
  const int column = threadIdx.x, row = threadIdx.y;
  float sum = 0;
  for (int f = 0; f < filters; ++f)
    for (int r = 0; r < k; ++r)
      for (int s = 0; s < k; ++s) {
        const int v = row - r, u = column - s;
        if (v < 0 || v >= small || u < 0 || u >= small) continue;
        sum += dy[((image * filters + f) * small + v) * small + u] *
               w[((f * gridDim.x + c) * k + r) * k + s];
      }
  dx[((image * gridDim.x + c) * side + row) * side + column] = sum;
}
__global__ void dtaps_per_image(const float* x, const float* dy, float* dw, int side, int k) {
  const int small = side - k + 1, f = blockIdx.x, image = blockIdx.y;
  const int s = threadIdx.x, r = threadIdx.y;
  float sum = 0;
  for (int v = 0; v < small; ++v)
    for (int u = 0; u < small; ++u)
      sum += x[(image * side + v + r) * side + u + s] *
             dy[((image * gridDim.x + f) * small + v) * small + u];
  atomicAdd(&dw[(f * k + r) * k + s], sum);
}
__global__ void overlapping_pool(const float* x, float* y, int side, int k, int stride) {
  const int column = INDEX, row = ROW, small = side / stride;
  if (row >= small || column >= small) return;
  float top = -FLT_MAX;
  for (int r = 0; r < k; ++r)
    for (int s = 0; s < k; ++s) {
      const int v = row * stride + r - k / 2, u = column * stride + s - k / 2;
      if (v < 0 || v >= side || u < 0 || u >= side) continue;
      top = fmaxf(top, x[(blockIdx.z * side + v) * side + u]);
    }
  y[(blockIdx.z * small + row) * small + column] = top;
}
__global__ void davgpool(const float* dy, float* dx, int side, int n) {
  const int i = INDEX, column = i % side, row = i / side;
  if (i < n) dx[i] = dy[row / 2 * (side / 2) + column / 2] / 4;
}
__global__ void squeeze_planes(const float* x, float* y, int area) {
  const int plane = INDEX;
  float sum = 0;
  for (int i = 0; i < area; ++i) sum += x[plane * area + i];
  y[plane] = sum / area;
}
__global__ void concat_channels(const float* p, const float* q, float* y, int first, int second) {
  const int i = INDEX, image = i / (first + second), j = i % (first + second);
  y[i] = j < first ? p[image * first + j] : q[image * second + j - first];
}
__global__ void upsample_nearest(const float* x, float* y, int side, int factor) {
  const int column = INDEX, row = ROW, big = side * factor, plane = blockIdx.z;
  y[(plane * big + row) * big + column] = x[(plane * side + row / factor) * side + column / factor];
}
__global__ void standardize_pixels(const unsigned char* x, float* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = (x[i] / 255.0F - 0.1307F) / 0.3081F;
}

// Optimisers.
__global__ void sgd_step(float* w, const float* g, float rate, int n) {
  const int i = INDEX;
  if (i < n) w[i] -= rate * g[i];
}
__global__ void lion_step(float* w, float* m, const float* g, float rate, int n) {
  const int i = INDEX;
  if (i >= n) return;
  w[i] -= rate * (copysignf(1, 0.9F * m[i] + 0.1F * g[i]) + 0.01F * w[i]);
  m[i] = 0.99F * m[i] + 0.01F * g[i];
}
__global__ void nadam_step(float* w, float* m, float* v, const float* g, int step, int n) {
  const int i = INDEX;
  if (i >= n) return;
  m[i] = 0.9 * m[i] + 0.1 * g[i];
  v[i] = 0.999 * v[i] + 0.001 * g[i] * g[i];
  const float ahead = (0.9 * m[i] + 0.1 * g[i]) / (1 - powf(0.9F, step));
  w[i] -= 0.001 * ahead / (sqrtf(v[i] / (1 - powf(0.999F, step))) + 1e-8);
}
__global__ void gradnorm_tree(const float* g, float* total, int n) {
  const int i = INDEX;
  const float sum = block_reduce(i < n ? g[i] * g[i] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
__global__ void gradnorm_shuffles(const float* g, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += g[i] * g[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void downcast_weights(const float* w, __half* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = __float2half(w[i]);
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  unsigned state = 1;
  const auto next = [&] { return ((state = state * 1664525 + 1013904223) >> 8) / 2097152.0F - 4; };
  float* x = Bench::upload<float>(8 * kM, next);  // in [-4, 4)
  float* w = Bench::upload<float>(6 * kM, next);  // updated in place
  float* moments = Bench::upload<float>(5 * kM, [] { return 0.1F; });
  __half* h = Bench::upload<__half>(8 * kM, [&] { return __float2half(next()); });
  cudaMemcpyToSymbol(stem_weights, x, sizeof(stem_weights), 0, cudaMemcpyDeviceToDevice);
  const float *a = bench.in, *b = a + 8 * kM, *c = a + 12 * kM;
  const auto* h2 = reinterpret_cast<const __half2*>(h);
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const signed char*>(random);
  float* out = bench.out;
  const dim3 square(16, 16), wide(32, 8), large(32, 32);

  RUN(silu_scalar, 32768, 256, x, out, 8 * kM);
  RUN(silu_grid_stride, 256, 256, x, out, 8 * kM);
  RUN(silu_float4, 8192, 256, reinterpret_cast<float4*>(x), bench.out_as<float4>(), 2 * kM);
  RUN(hardswish, 2930, 1024, x, out, 3000000);
  RUN(drelu, 12288, 512, x, a, out, 6 * kM);
  RUN(dgelu, 12288, 256, x, a, out, 3 * kM);
  RUN(reglu_half, 16384, 256, h, h + 4 * kM, bench.out_as<__half>(), 4 * kM);
  RUN(reglu_half2, 8192, 256, h2, h2 + 2 * kM, bench.out_as<__half2>(), 2 * kM);
  RUN(probabilities_per_element, dim3(8, 32), large, x, out, 1024, 250);
  RUN(probabilities_block_tree, 1024, 256, x, out, 250);
  RUN(probabilities_online, 8, 128, x, out, 1024, 250);
  RUN(dsoftmax_threads, 16, 256, a, x, out, 512);
  RUN(dsoftmax_blocks, 4096, 256, a, x, out, 512);
  RUN(kldiv_atomic, 1000, 256, a, b, out, 256000);
  RUN(kldiv_tree, 1000, 256, a, b, out, 256000);
  RUN(kldiv_shuffles, 1000, 256, a, b, out, 256000);
  RUN(focal_loss, 7813, 256, x, random, out, 2.0F, 2000000);
  RUN(hinge_multiclass, 196, 256, x, random, out, 50000, 100);
  RUN(perplexity_terms, 128, 256, x, random, out, 50257);
  RUN(lnorm_threads, 32, 128, x, a, out, 768);
  RUN_SHARED(lnorm_cached_row, 4096, 256, 768 * sizeof(float), x, a, out, 768);
  RUN(lnorm_warps, 1024, 128, x, a, out, 768);
  RUN(dgamma_columns, 4, 256, x, a, out, 2048, 1024);
  RUN(dgamma_atomic, 8192, 256, x, a, out, 2048, 1024);
  RUN(instancenorm, 4 * 64, 256, x, out, 128 * 128);
  RUN(frozen_batchnorm, 12544, 256, x, a, b, c, out, 64, 56 * 56, 16 * 64 * 56 * 56);
  RUN(dbatchnorm, 64, 256, x, a, b, out, 32, 28 * 28);
  RUN(hidden_naive, dim3(32, 16), square, a, x, b, out, 784, 512);
  RUN(hidden_tiled, dim3(32, 16), square, a, x, b, out, 784, 512);
  RUN(hidden_registers, dim3(8, 4), 256, a, x, b, out, 784, 512);
  RUN(dinput_naive, dim3(32, 16), square, a, x, out, 256, 512);
  RUN(dinput_tiled, dim3(16, 8), large, a, x, out, 256, 512);
  RUN(halfmm_naive, dim3(12, 48), wide, h, h + kM, out, 512, 384);
  RUN(halfmm_wmma, dim3(6, 6), dim3(128, 4), h, h + kM, out, 512, 384);
  RUN(int8_layer, dim3(32, 8), square, bytes, bytes + kM, out, 512, 512);
  RUN(vocabulary_logits, 1250, 256, h2, h2 + 10000 * 384, out, 384);
  RUN(decode_thread_per_key, dim3(8, 32), 256, a, x, out, 2048, 128);
  RUN(decode_warp_per_key, dim3(256, 32), 256, a, x, out, 2048, 128);
  RUN(alibi_mask, dim3(32, 32, 16), square, x, out, 512);
  RUN(mix_values, dim3(256, 8), 64, a, x, out, 256);
  RUN(sliding_attention, 64, 128, a, x, b, out, 32);
  RUN(qkv_unpack, 6144, 256, x, out, 12, 2048, 64);
  RUN(rope_halves, dim3(1024, 16), 64, x, out, 16);
  RUN(tokens_plus_positions, 8192, 256, random, x, a, out, 1024, 768);
  RUN(greedy_token, 32, 512, x, bench.out_as<int>(), 128256);
  RUN(gru_cell, dim3(4, 512), 256, x, a, b, out, 1024);
  RUN(stem_global, dim3(14, 14, 16), square, a, x, out, 224);
  RUN(stem_constant, dim3(14, 14, 16), square, a, out, 224);
  RUN(stem_shared, dim3(14, 14), square, a, out, 224);
  RUN(pointwise_conv, dim3(13, 128), 256, a, x, out, 96, 56 * 56);
  RUN(dilated_conv1d, dim3(32, 32), 128, a, x, out, 32, 4096, 3, 8);
  RUN(dimage_full_conv, dim3(6, 32), dim3(14, 14), a, x, out, 16, 5);
  RUN(dtaps_per_image, dim3(16, 128), dim3(5, 5), a, x, out, 28, 5);
  RUN(overlapping_pool, dim3(4, 4, 256), square, x, out, 112, 3, 2);
  RUN(davgpool, 16384, 256, x, out, 64, 4 * kM);
  RUN(squeeze_planes, 256, 256, a, out, 49);
  RUN(concat_channels, 12288, 256, a, b, out, 128 * 32 * 32, 64 * 32 * 32);
  RUN(upsample_nearest, dim3(4, 16, 192), wide, a, out, 64, 2);
  RUN(standardize_pixels, 12544, 256, reinterpret_cast<const unsigned char*>(random), out,
      4096 * 784);
  RUN(sgd_step, 24576, 256, w, x, 0.01F, 6 * kM);
  RUN(lion_step, 7813, 512, w, moments, x, 1e-4F, 4000000);
  RUN(nadam_step, 4096, 256, w, moments, moments + 4 * kM, x, 10, kM);
  RUN(gradnorm_tree, 11719, 256, x, out, 3000000);
  RUN(gradnorm_shuffles, 528, 256, x, out, 3000000);
  RUN(downcast_weights, 9766, 1024, a, bench.out_as<__half>(), 10000000);
  cudaFree(x);
  cudaFree(w);
  cudaFree(moments);
  cudaFree(h);
  return bench.finish();
}
