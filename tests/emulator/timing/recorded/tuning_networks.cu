// Kernels of small neural networks. Those that share a first word do one job.
#include <cuda_fp16.h>
#include <mma.h>

#include "bench.h"

__device__ float silu(float x) { return x / (1 + expf(-x)); }
__device__ float lanes_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}
__device__ float lanes_max(float value) {
  for (int step = 16; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, step));
  return value;
}
// Every thread of the block gets the sum.
__device__ float block_sum(float value) {
  __shared__ float warps[32];
  const int lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? warps[lane] : 0;
  __syncthreads();
  return lanes_sum(value);
}

// Activations and other work on single elements.
__global__ void swiglu_scalar(const float* gate, const float* up, float* out, int n) {
  const int i = INDEX;
  if (i < n) out[i] = silu(gate[i]) * up[i];
}
__global__ void swiglu_float4(const float4* gate, const float4* up, float4* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float4 g = gate[i], u = up[i];
  out[i] = {silu(g.x) * u.x, silu(g.y) * u.y, silu(g.z) * u.z, silu(g.w) * u.w};
}
__global__ void mish_forward(const float* x, float* y, int n) {
  for (int i = INDEX; i < n; i += THREADS) y[i] = x[i] * tanhf(logf(1 + expf(x[i])));
}
__global__ void elu_with_double_literals(const float* x, float* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = x[i] > 0 ? x[i] : 1.67 * (exp(1.0 * x[i]) - 1.0);
}
__global__ void prelu_backward(const float* x, const float* dy, const float* slope, float* dx,
                               float* dslope, int channels, int pixels) {
  const int i = INDEX, c = i / pixels % channels;
  if (x[i] > 0) {
    dx[i] = dy[i];
  } else {
    dx[i] = slope[c] * dy[i];
    atomicAdd(&dslope[c], x[i] * dy[i]);
  }
}
__global__ void residual_half(const __half* x, const __half* skip, __half* y, int n) {
  const int i = INDEX;
  if (i < n) y[i] = __float2half(__half2float(x[i]) + __half2float(skip[i]));
}
__global__ void residual_half2(const __half2* x, const __half2* skip, __half2* y, int n) {
  for (int i = INDEX; i < n; i += THREADS) y[i] = __hadd2(x[i], skip[i]);
}
__global__ void positional_encoding(const float* x, float* y, int d) {
  const int k = INDEX, position = blockIdx.y;
  const float angle = position / powf(10000, static_cast<float>(k - k % 2) / d);
  y[position * d + k] = x[position * d + k] + (k % 2 == 0 ? sinf(angle) : cosf(angle));
}
__global__ void kaiming_init(float* w, int n, int fan_in) {
  const int i = INDEX;
  if (i >= n) return;
  unsigned state = i * 2654435761U + 1;
  const auto uniform = [&] {
    state = (state ^ state >> 15) * 1664525 + 1013904223;
    return ((state >> 8) + 1) / 16777216.0F;
  };
  const float radius = sqrtf(-2 * logf(uniform()));
  w[i] = sqrtf(2.0F / fan_in) * radius * cosf(6.2831853F * uniform());
}

// Losses.
__global__ void mse_atomic(const float* y, const float* target, float* loss, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(loss, (y[i] - target[i]) * (y[i] - target[i]) / n);
}
__global__ void mse_tree(const float* y, const float* target, float* loss, int n) {
  __shared__ float part[256];
  const int t = threadIdx.x, i = INDEX;
  const float difference = i < n ? y[i] - target[i] : 0;
  part[t] = difference * difference;
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(loss, part[0] / n);
}
__global__ void mse_shuffle(const float* y, const float* target, float* loss, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += (y[i] - target[i]) * (y[i] - target[i]);
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(loss, sum / n);
}
__global__ void bce_loss(const float* p, const float* target, float* loss, int n) {
  const int i = INDEX;
  float term = 0;
  if (i < n) term = target[i] * logf(p[i] + 1e-7F) + (1 - target[i]) * logf(1 - p[i] + 1e-7F);
  term = warp_sum(term);
  if (threadIdx.x % 32 == 0) atomicAdd(loss, -term / n);
}
__global__ void huber_per_element(const float* y, const float* target, float* loss, float delta) {
  const float error = fabsf(y[INDEX] - target[INDEX]);
  loss[INDEX] = error <= delta ? 0.5F * error * error : delta * (error - 0.5F * delta);
}
__global__ void accuracy_count(const float* logits, const unsigned* label, int* right, int rows) {
  const int row = INDEX;
  if (row >= rows) return;
  int best = 0;
  for (int c = 1; c < 10; c++) best = logits[row * 10 + c] > logits[row * 10 + best] ? c : best;
  if (best == label[row] % 10) atomicAdd(right, 1);
}
__global__ void triplet_loss(const float* anchor, const float* same, const float* other,
                             float* loss, int d) {
  float near = 0, far = 0;
  for (int k = threadIdx.x; k < d; k += blockDim.x) {
    const int i = blockIdx.x * d + k;
    near += (anchor[i] - same[i]) * (anchor[i] - same[i]);
    far += (anchor[i] - other[i]) * (anchor[i] - other[i]);
  }
  near = block_sum(near);
  far = block_sum(far);
  if (threadIdx.x == 0) loss[blockIdx.x] = fmaxf(sqrtf(near) - sqrtf(far) + 1, 0);
}
__global__ void xent_backward(const float* logits, const unsigned* label, float* grad, int rows,
                              int classes) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int c = 0; c < classes; c++) sum += expf(logits[row * classes + c]);
  for (int c = 0; c < classes; c++) grad[row * classes + c] = expf(logits[row * classes + c]) / sum;
  grad[row * classes + label[row] % classes] -= 1;
}

// Softmax, top-k and normalisations.
__global__ void logsoftmax_thread(const float* x, float* y, int d) {
  const int first = INDEX * d;
  float most = -INFINITY, sum = 0;
  for (int k = 0; k < d; k++) most = fmaxf(most, x[first + k]);
  for (int k = 0; k < d; k++) sum += expf(x[first + k] - most);
  for (int k = 0; k < d; k++) y[first + k] = x[first + k] - most - logf(sum);
}
__global__ void logsoftmax_block(const float* x, float* y, int d) {
  extern __shared__ float scratch[];
  const int t = threadIdx.x, first = blockIdx.x * d;
  float most = -INFINITY, sum = 0;
  for (int k = t; k < d; k += blockDim.x) most = fmaxf(most, x[first + k]);
  scratch[t] = most;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s) scratch[t] = fmaxf(scratch[t], scratch[t + s]);
    __syncthreads();
  }
  most = scratch[0];
  for (int k = t; k < d; k += blockDim.x) sum += expf(x[first + k] - most);
  const float shift = most + logf(block_sum(sum));
  for (int k = t; k < d; k += blockDim.x) y[first + k] = x[first + k] - shift;
}
__global__ void logsoftmax_online(const float* x, float* y, int d) {
  const int lane = threadIdx.x, first = ROW * d;
  float most = -1e30F, sum = 0;
  for (int k = lane; k < d; k += 32) {
    const float next = fmaxf(most, x[first + k]);
    sum = sum * __expf(most - next) + __expf(x[first + k] - next);
    most = next;
  }
  const float top = lanes_max(most), shift = top + __logf(lanes_sum(sum * __expf(most - top)));
  for (int k = lane; k < d; k += 32) y[first + k] = x[first + k] - shift;
}
__global__ void topk_insertion(const float* x, float* out, int d, int k) {
  float best[16];
  for (int j = 0; j < k; j++) best[j] = -INFINITY;
  for (int i = 0; i < d; i++) {
    const float value = x[INDEX * d + i];
    if (value <= best[k - 1]) continue;
    int j = k - 1;
    for (; j > 0 && best[j - 1] < value; j--) best[j] = best[j - 1];
    best[j] = value;
  }
  for (int j = 0; j < k; j++) out[INDEX * k + j] = best[j];
}
__global__ void topk_warp_passes(const float* x, float* out, int d, int k) {
  const int row = INDEX / 32, lane = threadIdx.x % 32;
  float limit = INFINITY;
  for (int j = 0; j < k; j++) {
    float best = -INFINITY;
    for (int i = lane; i < d; i += 32) {
      if (x[row * d + i] < limit) best = fmaxf(best, x[row * d + i]);
    }
    limit = lanes_max(best);
    if (lane == 0) out[row * k + j] = limit;
  }
}
__global__ void rmsnorm_first_thread(const float* x, const float* gain, float* y, int d) {
  __shared__ float scale;
  const int first = blockIdx.x * d;
  if (threadIdx.x == 0) {
    float sum = 0;
    for (int k = 0; k < d; k++) sum += x[first + k] * x[first + k];
    scale = 1 / sqrtf(sum / d + 1e-5F);
  }
  __syncthreads();
  for (int k = threadIdx.x; k < d; k += blockDim.x) y[first + k] = x[first + k] * scale * gain[k];
}
__global__ void rmsnorm_float4(const float4* x, const float4* gain, float4* y, int d) {
  const float4 v = x[INDEX], g = gain[threadIdx.x];
  const float s = rsqrtf(block_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w) / d + 1e-5F);
  y[INDEX] = {v.x * s * g.x, v.y * s * g.y, v.z * s * g.z, v.w * s * g.w};
}
__global__ void moments_block_per_channel(const float* x, float* sums, int batch, int pixels) {
  const int c = blockIdx.x;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < batch * pixels; i += blockDim.x) {
    const float v = x[(i / pixels * gridDim.x + c) * pixels + i % pixels];
    sum += v;
    squares += v * v;
  }
  sum = block_sum(sum);
  squares = block_sum(squares);
  if (threadIdx.x != 0) return;
  sums[2 * c] = sum;
  sums[2 * c + 1] = squares;
}
__global__ void moments_warp_per_plane(const float* x, float* sums, int channels, int pixels) {
  const int plane = INDEX / 32;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x % 32; i < pixels; i += 32) {
    const float v = x[plane * pixels + i];
    sum += v;
    squares += v * v;
  }
  sum = warp_sum(sum);
  squares = warp_sum(squares);
  if (threadIdx.x % 32 != 0) return;
  atomicAdd(&sums[2 * (plane % channels)], sum);
  atomicAdd(&sums[2 * (plane % channels) + 1], squares);
}
__global__ void groupnorm_three_passes(const float* x, float* y, int size) {
  const int first = blockIdx.x * size;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < size; i += blockDim.x) sum += x[first + i];
  const float mean = block_sum(sum) / size;
  for (int i = threadIdx.x; i < size; i += blockDim.x) squares += powf(x[first + i] - mean, 2);
  const float deviation = sqrtf(block_sum(squares) / size + 1e-5F);
  for (int i = threadIdx.x; i < size; i += blockDim.x)
    y[first + i] = (x[first + i] - mean) / deviation;
}
__global__ void dlayernorm_warps(const float* xhat, const float* dy, const float* gain, float* dx,
                                 float* dgain, int d) {
  const int first = INDEX / 32 * d, lane = threadIdx.x % 32;
  float sum = 0, dot = 0;
  for (int k = lane; k < d; k += 32) {
    sum += dy[first + k] * gain[k];
    dot += dy[first + k] * gain[k] * xhat[first + k];
  }
  sum = lanes_sum(sum) / d;
  dot = lanes_sum(dot) / d;
  for (int k = lane; k < d; k += 32) {
    atomicAdd(&dgain[k], dy[first + k] * xhat[first + k]);
    dx[first + k] = dy[first + k] * gain[k] - sum - xhat[first + k] * dot;
  }
}

// Fully connected layers: x is m by k, w is k by n.
__global__ void dense_naive(const float* x, const float* w, const float* bias, float* y, int k,
                            int n) {
  const int row = INDEX, col = ROW;
  float sum = bias[col];
  for (int i = 0; i < k; i++) sum += x[row * k + i] * w[i * n + col];
  y[row * n + col] = fmaxf(sum, 0);
}
__global__ void dense_tiled(const float* x, const float* w, const float* bias, float* y, int k,
                            int n) {
  __shared__ float xs[16][16], ws[16][16];
  const int tx = threadIdx.x, ty = threadIdx.y, row = ROW, col = INDEX;
  float sum = bias[col];
  for (int base = 0; base < k; base += 16) {
    xs[ty][tx] = x[row * k + base + tx];
    ws[ty][tx] = w[(base + ty) * n + col];
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += xs[ty][i] * ws[i][tx];
    __syncthreads();
  }
  y[row * n + col] = fmaxf(sum, 0);
}
__global__ void dense_coarsened(const float* x, const float* w, const float* bias, float* y, int k,
                                int n) {
  __shared__ float xs[64][16], ws[16][64];
  const int t = threadIdx.x, top = 64 * blockIdx.y, left = 64 * blockIdx.x;
  const int row = t / 16 * 4, col = t % 16 * 4;
  float sum[4][4] = {};
  for (int base = 0; base < k; base += 16) {
    for (int i = t; i < 1024; i += 256) {
      xs[i / 16][i % 16] = x[(top + i / 16) * k + base + i % 16];
      ws[i / 64][i % 64] = w[(base + i / 64) * n + left + i % 64];
    }
    __syncthreads();
    for (int i = 0; i < 16; i++) {
      for (int r = 0; r < 4; r++) {
        for (int c = 0; c < 4; c++) sum[r][c] += xs[row + r][i] * ws[i][col + c];
      }
    }
    __syncthreads();
  }
  for (int r = 0; r < 4; r++) {
    for (int c = 0; c < 4; c++)
      y[(top + row + r) * n + left + col + c] = fmaxf(sum[r][c] + bias[left + col + c], 0);
  }
}
__global__ void hgemm_naive(const __half* x, const __half* w, float* y, int k, int n) {
  const int row = ROW, col = INDEX;
  float sum = 0;
  for (int i = 0; i < k; i++) sum += __half2float(x[row * k + i]) * __half2float(w[i * n + col]);
  y[row * n + col] = sum;
}
__global__ void hgemm_wmma(const __half* x, const __half* w, float* y, int k, int n) {
  namespace wmma = nvcuda::wmma;
  const int row = ROW * 16, col = INDEX / 32 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0F);
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(a, x + row * k + i, k);
    wmma::load_matrix_sync(b, w + i * n + col, n);
    wmma::mma_sync(sum, a, b, sum);
  }
  wmma::store_matrix_sync(y + row * n + col, sum, n, wmma::mem_row_major);
}
__global__ void dequantised_gemv(const char4* w, const float4* x, const float* scale, float* y,
                                 int quads) {
  const int row = ROW;
  float sum = 0;
  for (int i = threadIdx.x; i < quads; i += 32) {
    const char4 q = w[row * quads + i];
    const float4 v = x[i];
    sum += q.x * v.x + q.y * v.y + q.z * v.z + q.w * v.w;
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) y[row] = sum * scale[row];
}
__global__ void dweights_in_place(const float* x, const float* dy, float* dw, int m, int k, int n) {
  const int i = ROW, j = INDEX;
  if (i >= k || j >= n) return;
  dw[i * n + j] = 0;
  for (int row = 0; row < m; row++) dw[i * n + j] += x[row * k + i] * dy[row * n + j];
}
__global__ void dbias_columns(const float* dy, float* db, int m, int n) {
  const int col = INDEX;
  if (col >= n) return;
  float sum = 0;
  for (int row = 0; row < m; row++) sum += dy[row * n + col];
  db[col] = sum;
}
__global__ void dbias_atomic(const float* dy, float* db, int m, int n) {
  const int i = INDEX;
  if (i < m * n) atomicAdd(&db[i % n], dy[i]);
}
__global__ void dbias_strips(const float* dy, float* db, int m, int n) {
  __shared__ float part[32][33];
  const int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0;
  for (int row = ty; row < m; row += 32) sum += dy[row * n + INDEX];
  part[ty][tx] = sum;
  __syncthreads();
  sum = warp_sum(part[tx][ty]);
  if (tx == 0) db[blockIdx.x * 32 + ty] = sum;
}
__global__ void dembedding_atomic(const unsigned* token, const float* dy, float* table, int words,
                                  int d) {
  const int i = INDEX;
  atomicAdd(&table[token[i / d] % words * d + i % d], dy[i]);
}
__global__ void rnn_sequence(const float* x, const float* w, float* h, int steps) {
  __shared__ float state[128];
  const int t = threadIdx.x;
  state[t] = 0;
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    const int i = (blockIdx.x * steps + step) * 128 + t;
    float sum = x[i];
    for (int k = 0; k < 128; k++) sum += 0.1F * w[k * 128 + t] * state[k];
    __syncthreads();
    h[i] = state[t] = tanhf(sum);
  }
}

// Attention over n tokens.
__global__ void heads_split(const float* qkv, float* out, int n, int heads, int d) {
  const int i = INDEX, k = i % d, token = i / d % n, head = i / (d * n), width = heads * d;
  for (int part = 0; part < 3; part++)
    out[part * n * width + i] = qkv[(token * 3 + part) * width + head * d + k];
}
__global__ void scores_naive(const float* q, const float* key, float* s, int n, int d) {
  const int i = blockIdx.z * n + ROW, j = blockIdx.z * n + INDEX;
  float sum = 0;
  for (int k = 0; k < d; k++) sum += q[i * d + k] * key[j * d + k];
  s[i * n + INDEX] = sum / sqrtf(d);
}
__global__ void scores_tiled(const float* q, const float* key, float* s, int n, int d) {
  __shared__ float qs[32][33], ks[32][33];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int i = blockIdx.z * n + ROW, j = blockIdx.z * n + blockIdx.x * 32 + ty;
  float sum = 0;
  for (int base = 0; base < d; base += 32) {
    qs[ty][tx] = q[i * d + base + tx];
    ks[ty][tx] = key[j * d + base + tx];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += qs[ty][k] * ks[tx][k];
    __syncthreads();
  }
  s[i * n + INDEX] = sum * rsqrtf(d);
}
__global__ void context_causal(const float* p, const float* v, float* out, int n) {
  const int i = blockIdx.x, first = blockIdx.y * n, d = blockDim.x;
  float sum = 0;
  for (int j = 0; j <= i; j++) sum += p[(first + i) * n + j] * v[(first + j) * d + threadIdx.x];
  out[(first + i) * d + threadIdx.x] = sum;
}
constexpr int kHead = 32;
__global__ void attention_block_per_query(const float* q, const float* key, const float* v,
                                          float* out, int n) {
  extern __shared__ float scratch[];
  const int t = threadIdx.x, first = blockIdx.y * n, i = first + blockIdx.x;
  float total = 0;
  for (int j = t; j < n; j += blockDim.x) {
    float dot = 0;
    for (int k = 0; k < kHead; k++) dot += q[i * kHead + k] * key[(first + j) * kHead + k];
    scratch[j] = expf(dot / sqrtf(kHead));
    total += scratch[j];
  }
  total = block_sum(total);
  if (t >= kHead) return;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += scratch[j] * v[(first + j) * kHead + t];
  out[i * kHead + t] = sum / total;
}
__global__ void attention_flash(const float* q, const float* key, const float* v, float* out,
                                int n) {
  __shared__ float ks[32 * kHead], vs[32 * kHead];
  const int first = blockIdx.y * n, i = first + INDEX;
  float query[kHead], sum[kHead] = {}, most = -1e30F, total = 0;
  for (int k = 0; k < kHead; k++) query[k] = q[i * kHead + k] / sqrtf(kHead);
  for (int base = first; base < first + n; base += 32) {
    for (int k = threadIdx.x; k < 32 * kHead; k += blockDim.x) {
      ks[k] = key[base * kHead + k];
      vs[k] = v[base * kHead + k];
    }
    __syncthreads();
    for (int j = 0; j < 32; j++) {
      float dot = 0;
      for (int k = 0; k < kHead; k++) dot += query[k] * ks[j * kHead + k];
      const float next = fmaxf(most, dot), fade = __expf(most - next), p = __expf(dot - next);
      for (int k = 0; k < kHead; k++) sum[k] = sum[k] * fade + p * vs[j * kHead + k];
      total = total * fade + p;
      most = next;
    }
    __syncthreads();
  }
  for (int k = 0; k < kHead; k++) out[i * kHead + k] = sum[k] / total;
}

// Convolution and pooling layers on square planes.
__global__ void convlayer_naive(const float* x, const float* w, float* y, int inputs, int outputs,
                                int side, int k) {
  const int small = side - k + 1, i = INDEX, col = i % small, row = i / small % small;
  const int plane = i / (small * small), image = plane / outputs, filter = plane % outputs;
  float sum = 0;
  for (int c = 0; c < inputs; c++) {
    for (int p = 0; p < k; p++) {
      for (int q = 0; q < k; q++)
        sum += x[((image * inputs + c) * side + row + p) * side + col + q] *
               w[((filter * inputs + c) * k + p) * k + q];
    }
  }
  y[i] = sum;
}
__global__ void convlayer_shared(const float* x, const float* w, float* y, int inputs) {
  __shared__ float tile[34][34], taps[9];
  const int col = threadIdx.x, row = threadIdx.y, t = row * 32 + col;
  float sum = 0;
  for (int c = 0; c < inputs; c++) {
    if (t < 9) taps[t] = w[(blockIdx.x * inputs + c) * 9 + t];
    for (int i = t; i < 34 * 34; i += 1024)
      tile[i / 34][i % 34] = x[(blockIdx.y * inputs + c) * 34 * 34 + i];
    __syncthreads();
    for (int p = 0; p < 3; p++) {
      for (int q = 0; q < 3; q++) sum += tile[row + p][col + q] * taps[p * 3 + q];
    }
    __syncthreads();
  }
  y[(blockIdx.y * gridDim.x + blockIdx.x) * 1024 + t] = sum;
}
__global__ void depthwise_padded(const float* x, const float* w, float* y, int side) {
  const int col = INDEX, row = ROW, c = blockIdx.z;
  if (col >= side || row >= side) return;
  float sum = 0;
  for (int p = -1; p <= 1; p++) {
    for (int q = -1; q <= 1; q++) {
      if (row + p >= 0 && row + p < side && col + q >= 0 && col + q < side)
        sum += x[(c * side + row + p) * side + col + q] * w[c * 9 + p * 3 + q + 4];
    }
  }
  y[(c * side + row) * side + col] = fminf(fmaxf(sum, 0), 6);
}
__global__ void im2col_patches(const float* x, float* columns, int channels, int side, int k) {
  const int small = side - k + 1, area = small * small, i = INDEX;
  if (i >= channels * area) return;
  const int c = i / area, row = i % area / small, col = i % small;
  for (int p = 0; p < k; p++) {
    for (int q = 0; q < k; q++)
      columns[((c * k + p) * k + q) * area + i % area] = x[(c * side + row + p) * side + col + q];
  }
}
__global__ void dfilter_per_tap(const float* x, const float* dy, float* dw, int batch, int side) {
  const int q = threadIdx.x, p = threadIdx.y, small = side - blockDim.x + 1;
  float sum = 0;
  for (int image = 0; image < batch; image++) {
    const float* in = x + (image * gridDim.x + blockIdx.x) * side * side;
    const float* grad = dy + (image * gridDim.y + blockIdx.y) * small * small;
    for (int r = 0; r < small; r++) {
      for (int c = 0; c < small; c++) sum += in[(r + p) * side + c + q] * grad[r * small + c];
    }
  }
  dw[((blockIdx.y * gridDim.x + blockIdx.x) * blockDim.y + p) * blockDim.x + q] = sum;
}
__global__ void deconv_scatter(const float* x, const float* w, float* y, int side) {
  const int col = INDEX, row = ROW, c = blockIdx.z, big = 2 * side + 2;
  const float value = x[(c * side + row) * side + col];
  for (int p = 0; p < 4; p++) {
    for (int q = 0; q < 4; q++)
      atomicAdd(&y[(c * big + 2 * row + p) * big + 2 * col + q], value * w[c * 16 + p * 4 + q]);
  }
}
__global__ void maxpool_with_indices(const float* x, float* y, int* where, int side, int k,
                                     int stride) {
  const int small = (side - k) / stride + 1, col = INDEX, row = ROW;
  if (col >= small || row >= small) return;
  float best = -INFINITY;
  int at = 0;
  for (int p = 0; p < k; p++) {
    for (int q = 0; q < k; q++) {
      const int i = (blockIdx.z * side + row * stride + p) * side + col * stride + q;
      if (x[i] > best) {
        best = x[i];
        at = i;
      }
    }
  }
  y[(blockIdx.z * small + row) * small + col] = best;
  where[(blockIdx.z * small + row) * small + col] = at;
}
__global__ void unpool_gradient(const unsigned* corner, const float* dy, float* dx, int side) {
  const int i = INDEX, row = i / side, col = i % side, j = row / 2 * (side / 2) + col / 2;
  dx[i] = corner[j] % 4 == row % 2 * 2 + col % 2 ? dy[j] : 0;
}
__global__ void avgpool_global(const float* x, float* y, int pixels) {
  float sum = 0;
  for (int i = 0; i < pixels; i++) sum += x[INDEX * pixels + i];
  y[INDEX] = sum / pixels;
}
__global__ void minibatch_load(const unsigned char* images, const unsigned* order, float* x,
                               int count, int pixels) {
  const unsigned char* image = images + order[blockIdx.x] % count * pixels;
  for (int i = threadIdx.x; i < pixels; i += blockDim.x)
    x[blockIdx.x * pixels + i] = (image[i] / 255.0F - 0.1307F) / 0.3081F;
}

// Optimisers.
__global__ void adamw_step(const float* grad, float* w, float* m, float* v, int step, int n) {
  const int i = INDEX;
  if (i >= n) return;
  m[i] = 0.9F * m[i] + 0.1F * grad[i];
  v[i] = 0.999F * v[i] + 0.001F * grad[i] * grad[i];
  const float mean = m[i] / (1 - powf(0.9F, step)), square = v[i] / (1 - powf(0.999F, step));
  w[i] -= 1e-3F * (mean / (sqrtf(square) + 1e-8F) + 0.01F * w[i]);
}
__global__ void momentum_mixed_precision(const __half* grad, float* master, float* velocity,
                                         __half* w, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    velocity[i] = 0.9F * velocity[i] + __half2float(grad[i]) / 1024;
    master[i] -= 0.01F * velocity[i];
    w[i] = __float2half(master[i]);
  }
}
__global__ void rmsprop_step(const float* grad, float* w, float* square) {
  square[INDEX] = 0.99F * square[INDEX] + 0.01F * grad[INDEX] * grad[INDEX];
  w[INDEX] -= 1e-3F * grad[INDEX] / sqrtf(square[INDEX] + 1e-8F);
}
__global__ void clip_in_one_block(const float* grad, float* clipped, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += grad[i] * grad[i];
  const float scale = fminf(1, 5 / sqrtf(block_sum(sum)));
  for (int i = threadIdx.x; i < n; i += blockDim.x) clipped[i] = grad[i] * scale;
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20;
  unsigned state = 11;
  const auto centred = [&] {
    return ((state = state * 1664525 + 1013904223) >> 8) / 8388608.0F - 1;
  };
  float* x = Bench::upload<float>(4 * kM, centred);
  float* trained = Bench::upload<float>(12 * kM, [&] { return 1.5F + centred(); });
  __half* h = Bench::upload<__half>(6 * kM, [&] { return __float2half(centred()); });
  const float *a = bench.in, *b = a + 8 * kM, *c = a + 12 * kM;
  float *out = bench.out, *sums = out + 12 * kM, *squares = trained + 8 * kM;
  const auto *x4 = reinterpret_cast<const float4*>(x), *b4 = reinterpret_cast<const float4*>(b);
  const auto* h2 = reinterpret_cast<const __half2*>(h);
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const dim3 square(16, 16), wide(32, 8), full(32, 32);

  RUN(swiglu_scalar, 11008, 256, x, b, out, 256 * 11008);
  RUN(swiglu_float4, 2752, 256, x4, b4, bench.out_as<float4>(), 64 * 11008);
  RUN(mish_forward, 512, 256, x, out, 2000000);
  RUN(elu_with_double_literals, 1465, 1024, x, out, 1500000);
  RUN(prelu_backward, 1568, 256, x, a, b, out, sums, 32, 28 * 28);
  RUN(residual_half, 12288, 256, h, h + 3 * kM, bench.out_as<__half>(), 3 * kM);
  RUN(residual_half2, 1056, 256, h2, h2 + 3 * kM / 2, bench.out_as<__half2>(), 3 * kM / 2);
  RUN(positional_encoding, dim3(4, 2048), 128, x, out, 512);
  RUN(kaiming_init, 3136, 512, out, 784 * 2048, 784);
  RUN(mse_atomic, 1954, 256, a, b, sums, 500000);
  RUN(mse_tree, 1954, 256, a, b, sums, 500000);
  RUN(mse_shuffle, 64, 256, a, b, sums, 500000);
  RUN(bce_loss, 3907, 256, a, b, sums, 1000000);
  RUN(huber_per_element, 32768, 128, x, b, out, 1.0F);
  RUN(accuracy_count, 235, 256, x, random, bench.out_as<int>(), 60000);
  RUN(triplet_loss, 4096, 128, a, b, c, out, 512);
  RUN(xent_backward, 32, 256, x, random, out, 8000, 100);
  RUN(logsoftmax_thread, 16, 128, x, out, 1000);
  RUN_SHARED(logsoftmax_block, 2048, 256, 1024, x, out, 1000);
  RUN(logsoftmax_online, dim3(1, 512), dim3(32, 4), x, out, 1000);
  RUN(topk_insertion, 64, 64, x, out, 500, 5);
  RUN(topk_warp_passes, 512, 256, x, out, 500, 5);
  RUN(rmsnorm_first_thread, 4096, 256, x, b, out, 768);
  RUN(rmsnorm_float4, 4096, 192, x4, b4, bench.out_as<float4>(), 768);
  RUN(moments_block_per_channel, 64, 512, x, sums, 64, 28 * 28);
  RUN(moments_warp_per_plane, 1024, 128, x, sums, 64, 28 * 28);
  RUN(groupnorm_three_passes, 256, 256, x, out, 8 * 32 * 32);
  RUN(dlayernorm_warps, 256, 256, x, a, b, out, sums, 768);
  RUN(dense_naive, dim3(16, 32), square, a, x, b, out, 784, 512);
  RUN(dense_tiled, dim3(32, 16), square, a, x, b, out, 784, 512);
  RUN(dense_coarsened, dim3(8, 4), 256, a, x, b, out, 784, 512);
  RUN(hgemm_naive, dim3(12, 32), wide, h, h + kM, out, 768, 384);
  RUN(hgemm_wmma, dim3(6, 4), dim3(128, 4), h, h + kM, out, 768, 384);
  RUN(dequantised_gemv, dim3(1, 512), wide, reinterpret_cast<const char4*>(random), x4, b, out,
      1024);
  RUN(dweights_in_place, dim3(8, 25), full, a, x, out, 128, 784, 256);
  RUN(dbias_columns, 4, 256, x, sums, 2048, 1024);
  RUN(dbias_atomic, 8192, 256, x, sums, 2048, 1024);
  RUN(dbias_strips, 32, full, x, sums, 2048, 1024);
  RUN(dembedding_atomic, 6144, 256, random, x, sums, 5000, 384);
  RUN(rnn_sequence, 64, 128, a, x, out, 50);
  RUN(heads_split, 6144, 256, a, out, 2048, 12, 64);
  RUN(scores_naive, dim3(16, 16, 8), square, x, b, out, 256, 64);
  RUN(scores_tiled, dim3(8, 8, 8), full, x, b, out, 256, 64);
  RUN(context_causal, dim3(384, 6), 64, a, x, out, 384);
  RUN_SHARED(attention_block_per_query, dim3(256, 8), 128, 1024, x, b, c, out, 256);
  RUN(attention_flash, dim3(4, 8), 64, x, b, c, out, 256);
  RUN(convlayer_naive, 1024, 256, a, x, out, 8, 16, 34, 3);
  RUN(convlayer_shared, dim3(16, 16), full, a, x, out, 8);
  RUN(depthwise_padded, dim3(4, 4, 384), square, a, x, out, 56);
  RUN(im2col_patches, 757, 512, a, out, 32, 112, 3);
  RUN(dfilter_per_tap, dim3(6, 16), dim3(5, 5), a, x, out, 32, 14);
  RUN(deconv_scatter, dim3(4, 4, 64), square, a, x, sums, 64);
  RUN(maxpool_with_indices, dim3(2, 4, 768), square, a, out, reinterpret_cast<int*>(sums), 55, 3,
      2);
  RUN(unpool_gradient, 12544, 256, random, x, out, 112);
  RUN(avgpool_global, 256, 256, a, out, 49);
  RUN(minibatch_load, 4096, 256, bytes, random, out, 20000, 784);
  RUN(adamw_step, 5860, 256, x, trained, trained + 2 * kM, squares, 10, 1500000);
  RUN(momentum_mixed_precision, 2048, 512, h, trained, trained + 4 * kM, bench.out_as<__half>(),
      4000000);
  RUN(rmsprop_step, 4096, 1024, x, trained, squares);
  RUN(clip_in_one_block, 1, 1024, x, out, 235146);
  cudaFree(x);
  cudaFree(trained);
  cudaFree(h);
  return bench.finish();
}
