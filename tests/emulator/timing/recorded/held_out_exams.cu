// Kernels of a course's exams and assignments, whose times played no part in making the model.
// Those that share a first word do one job.
#include "bench.h"

constexpr int kM = 1 << 20;
constexpr int kTile = 16;
constexpr int kAges = 100;
constexpr int kCorners = 24;

__constant__ float sharpening[25];
__constant__ float slope[4] = {0.8F, -0.2F, 0.0381F, -0.00357F};
__constant__ float band_start[4] = {0, 100, 300, 600};
__constant__ float band_base[4] = {0, 10, 40, 106};
__constant__ float band_rate[4] = {0.1F, 0.15F, 0.22F, 0.3F};
__constant__ float2 corners[kCorners];
__constant__ char keyword[8] = "LANTERN";

// Arrays and matrices.

__global__ void clamp_to_range(const float* in, float* out, float low, float high, int n) {
  const int i = INDEX;
  if (i < n) out[i] = fminf(fmaxf(in[i], low), high);
}

__global__ void circular_shift(const int* in, int* out, int by, int n) {
  for (int i = INDEX; i < n; i += THREADS) out[(i + by) % n] = in[i];
}

__global__ void zip_arrays(const double* a, const double* b, double* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  out[2 * i] = a[i];
  out[2 * i + 1] = b[i];
}

__global__ void hypotenuses(const float* a, const float* b, float* c, int n) {
  const int first = 2 * blockIdx.x * blockDim.x + threadIdx.x, second = first + blockDim.x;
  if (first < n) c[first] = sqrtf(a[first] * a[first] + b[first] * b[first]);
  if (second < n) c[second] = sqrtf(a[second] * a[second] + b[second] * b[second]);
}

__global__ void hadamard_by_element(const float* a, const float* b, float* c, int rows, int cols) {
  const int col = INDEX, row = ROW;
  if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col] * b[row * cols + col];
}

__global__ void hadamard_block_per_row(const float* a, const float* b, float* c, int cols) {
  const int start = blockIdx.x * cols;
  for (int j = threadIdx.x; j < cols; j += blockDim.x) c[start + j] = a[start + j] * b[start + j];
}

// C = A B^T, with A of m x k and B of n x k.
__global__ void abt_naive(const float* a, const float* b, float* c, int m, int n, int k) {
  const int col = INDEX, row = ROW;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[col * k + i];
  c[row * n + col] = sum;
}

__global__ void abt_tiled(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y, col = INDEX, row = ROW;
  const int other = blockIdx.x * kTile + ty;
  float sum = 0;
  for (int t = 0; t < k; t += kTile) {
    left[ty][tx] = row < m && t + tx < k ? a[row * k + t + tx] : 0;
    right[ty][tx] = other < n && t + tx < k ? b[other * k + t + tx] : 0;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += left[ty][i] * right[tx][i];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

__global__ void symmetrise_direct(const float* a, float* out, int n) {
  const int x = INDEX, y = ROW;
  if (x < n && y < n) out[y * n + x] = 0.5F * (a[y * n + x] + a[x * n + y]);
}

__global__ void symmetrise_tiled(const float* a, float* out, int n) {
  __shared__ float tile[32][33];
  const int tx = threadIdx.x, ty = threadIdx.y, x = INDEX, y = ROW;
  const int from_x = blockIdx.y * 32 + tx, from_y = blockIdx.x * 32 + ty;
  if (from_x < n && from_y < n) tile[ty][tx] = a[from_y * n + from_x];
  __syncthreads();
  if (x < n && y < n) out[y * n + x] = 0.5F * (a[y * n + x] + tile[tx][ty]);
}

__global__ void kronecker(const float* a, const float* b, float* out, int p, int q) {
  const int x = INDEX, y = ROW, n = p * q;
  if (x < n && y < n) out[y * n + x] = a[y / q * p + x / q] * b[y % q * q + x % q];
}

__global__ void hilbert_matrix(double* out, int n) {
  const int row = INDEX, col = ROW;
  if (row < n && col < n) out[row * n + col] = 1.0 / (row + col + 1);
}

__global__ void diagonal_of_product(const float* a, const float* b, float* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + i];
  out[i] = sum;
}

__global__ void banded_matvec(const double* band, const double* x, double* y, int n, int reach) {
  const int i = INDEX;
  if (i >= n) return;
  double sum = 0;
  for (int j = max(0, i - reach); j <= min(n - 1, i + reach); ++j) {
    sum += band[i * (2 * reach + 1) + j - i + reach] * x[j];
  }
  y[i] = sum;
}

// One right-hand side for each block, one unknown for each thread.
__global__ void forward_substitution(const float* lower, const float* b, float* out) {
  extern __shared__ float solved[];
  const int i = threadIdx.x, n = blockDim.x;
  float rest = b[INDEX];
  for (int j = 0; j < n; ++j) {
    if (i == j) solved[j] = rest / (lower[j * n + j] + n);
    __syncthreads();
    if (i > j) rest -= lower[i * n + j] * solved[j];
  }
  out[INDEX] = solved[i];
}

__global__ void polymul(const float* a, const float* b, float* c, int n) {
  const int k = INDEX;
  if (k >= 2 * n - 1) return;
  float sum = 0;
  for (int i = max(0, k - n + 1); i <= min(k, n - 1); ++i) sum += a[i] * b[k - i];
  c[k] = sum;
}

__global__ void derivative_global(const float* in, float* out, int n) {
  const int i = INDEX + 4;
  if (i >= n + 4) return;
  float sum = 0;
  for (int r = 1; r <= 4; ++r) sum += slope[r - 1] * (in[i + r] - in[i - r]);
  out[i] = sum;
}

__global__ void derivative_shared(const float* in, float* out) {
  __shared__ float line[512 + 8];
  const int i = INDEX + 4, t = threadIdx.x + 4;
  line[t] = in[i];
  if (threadIdx.x < 4) {
    line[t - 4] = in[i - 4];
    line[t + 512] = in[i + 512];
  }
  __syncthreads();
  float sum = 0;
  for (int r = 1; r <= 4; ++r) sum += slope[r - 1] * (line[t + r] - line[t - r]);
  out[i] = sum;
}

__global__ void tariff_branches(const float* usage, float* bill, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float units = 900 * usage[i];
  if (units < 100) {
    bill[i] = 0.1F * units;
  } else if (units < 300) {
    bill[i] = 10 + 0.15F * (units - 100);
  } else if (units < 600) {
    bill[i] = 40 + 0.22F * (units - 300);
  } else {
    bill[i] = 106 + 0.3F * (units - 600);
  }
}

__global__ void tariff_table(const float* usage, float* bill, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float units = 900 * usage[i];
  const int band = (units >= 100) + (units >= 300) + (units >= 600);
  bill[i] = band_base[band] + band_rate[band] * (units - band_start[band]);
}

__global__ void vigenere(const char* text, char* out, int period, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const char c = text[i];
  out[i] = c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + keyword[i % period] - 'A') % 26 : c;
}

// Images.

__global__ void sepia_tone(const uchar3* in, uchar3* out, int w, int h) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  const uchar3 p = in[y * w + x];
  out[y * w + x] = make_uchar3(fmin(255.0, 0.393 * p.x + 0.769 * p.y + 0.189 * p.z),
                               fmin(255.0, 0.349 * p.x + 0.686 * p.y + 0.168 * p.z),
                               fmin(255.0, 0.272 * p.x + 0.534 * p.y + 0.131 * p.z));
}

__global__ void chroma_key(const uchar4* front, const uchar4* back, uchar4* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const uchar4 p = front[i];
  out[i] = p.y > p.x + 20 && p.y > p.z + 20 ? back[i] : p;
}

__global__ void crop_planes(const float* in, float* out, int side, int corner, int w, int h) {
  const int x = INDEX, y = ROW, c = threadIdx.z;
  if (x < w && y < h) out[(c * h + y) * w + x] = in[(c * side + y + corner) * side + x + corner];
}

__device__ float clamped_pixel(const float* image, int x, int y, int w, int h) {
  return image[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)];
}

__global__ void sharpen_global(const float* in, const float* mask, float* out, int w, int h,
                               int width) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int j = 0; j < width; ++j) {
    for (int i = 0; i < width; ++i) {
      sum += mask[j * width + i] * clamped_pixel(in, x + i - width / 2, y + j - width / 2, w, h);
    }
  }
  out[y * w + x] = sum;
}

__global__ void sharpen_constant(const float* in, float* out, int w, int h) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      sum += sharpening[j * 5 + i] * clamped_pixel(in, x + i - 2, y + j - 2, w, h);
    }
  }
  out[y * w + x] = sum;
}

__global__ void sharpen_tiled(const float* in, float* out, int w, int h) {
  constexpr int kSide = kTile + 4;
  __shared__ float tile[kSide][kSide];
  const int tx = threadIdx.x, ty = threadIdx.y, x = INDEX, y = ROW;
  for (int t = ty * kTile + tx; t < kSide * kSide; t += kTile * kTile) {
    const int j = t / kSide, i = t % kSide;
    tile[j][i] = clamped_pixel(in, x - tx + i - 2, y - ty + j - 2, w, h);
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) sum += sharpening[j * 5 + i] * tile[ty + j][tx + i];
  }
  if (x < w && y < h) out[y * w + x] = sum;
}

__global__ void thumbnail_atomic(const unsigned char* in, float* out, int w, int factor) {
  const int x = INDEX, y = ROW;
  atomicAdd(&out[y / factor * (w / factor) + x / factor], 1.0F * in[y * w + x] / (factor * factor));
}

__global__ void thumbnail_gather(const unsigned char* in, float* out, int w, int factor) {
  const int x = INDEX, y = ROW;
  int sum = 0;
  for (int j = 0; j < factor; ++j) {
    for (int i = 0; i < factor; ++i) sum += in[(y * factor + j) * w + x * factor + i];
  }
  out[y * (w / factor) + x] = 1.0F * sum / (factor * factor);
}

__global__ void pixelate(const unsigned char* in, unsigned char* out, int w) {
  __shared__ int total;
  const int at = ROW * w + INDEX;
  if (threadIdx.x == 0 && threadIdx.y == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, in[at]);
  __syncthreads();
  out[at] = total / (blockDim.x * blockDim.y);
}

__global__ void adaptive_threshold(const unsigned char* in, unsigned char* out, int w, int h,
                                   int radius) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  int sum = 0, count = 0;
  for (int j = y - radius; j <= y + radius; ++j) {
    for (int i = x - radius; i <= x + radius; ++i) {
      if (i < 0 || i >= w || j < 0 || j >= h) continue;
      sum += in[j * w + i];
      ++count;
    }
  }
  out[y * w + x] = in[y * w + x] > sum / count ? 255 : 0;
}

// Reductions and scans.

__global__ void manhattan_atomic(const float* a, const float* b, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += fabsf(a[i] - b[i]);
  atomicAdd(total, sum);
}

__global__ void manhattan_strided_tree(const float* a, const float* b, float* total, int n) {
  extern __shared__ float partial[];
  const int i = INDEX, t = threadIdx.x;
  partial[t] = i < n ? fabsf(a[i] - b[i]) : 0;
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const int at = 2 * step * t;
    if (at < blockDim.x) partial[at] += partial[at + step];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

__global__ void manhattan_shuffles(const float* a, const float* b, float* total, int n) {
  __shared__ float warps[32];
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += fabsf(a[i] - b[i]);
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void students_thread_each(const float* marks, const float* weights, float* out, int n,
                                     int questions) {
  const int s = INDEX;
  if (s >= n) return;
  float sum = 0;
  for (int q = 0; q < questions; ++q) sum += weights[q] * marks[s * questions + q];
  out[s] = sum / questions;
}

__global__ void students_warp_each(const float* marks, const float* weights, float* out,
                                   int questions) {
  const int s = ROW;
  float sum = 0;
  for (int q = threadIdx.x; q < questions; q += 32) sum += weights[q] * marks[s * questions + q];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[s] = sum / questions;
}

// Sums from each element to the end of its row of 512.
__global__ void suffix_thread_per_row(const float* in, float* out, int rows) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int i = 511; i >= 0; --i) {
    sum += in[row * 512 + i];
    out[row * 512 + i] = sum;
  }
}

__global__ void suffix_doubling(const float* in, float* out) {
  __shared__ float sums[512];
  const int t = threadIdx.x;
  sums[t] = in[INDEX];
  for (int step = 1; step < 512; step *= 2) {
    __syncthreads();
    const float later = t + step < 512 ? sums[t + step] : 0;
    __syncthreads();
    sums[t] += later;
  }
  out[INDEX] = sums[t];
}

__global__ void suffix_three_phases(const float* in, float* out) {
  __shared__ float sums[512], after[64];
  const int t = threadIdx.x, start = blockIdx.x * 512;
  for (int i = t; i < 512; i += 64) sums[i] = in[start + i];
  __syncthreads();
  for (int i = 6; i >= 0; --i) sums[8 * t + i] += sums[8 * t + i + 1];
  __syncthreads();
  if (t == 0) {
    after[63] = 0;
    for (int i = 62; i >= 0; --i) after[i] = after[i + 1] + sums[8 * (i + 1)];
  }
  __syncthreads();
  for (int i = t; i < 512; i += 64) out[start + i] = sums[i] + after[i / 8];
}

__global__ void segmented_scan(const float* in, const unsigned* keys, float* out) {
  __shared__ float sums[256];
  __shared__ int heads[256];
  const int t = threadIdx.x;
  sums[t] = in[INDEX];
  heads[t] = keys[INDEX] % 20 == 0;
  for (int step = 1; step < 256; step *= 2) {
    __syncthreads();
    const bool joins = t >= step && !heads[t];
    const float sum = joins ? sums[t - step] : 0;
    const int head = joins ? heads[t - step] : 0;
    __syncthreads();
    if (joins) {
      sums[t] += sum;
      heads[t] = head;
    }
  }
  out[INDEX] = sums[t];
}

__global__ void coldest_day(const float* readings, int* day, int days, int stations) {
  const int s = INDEX;
  if (s >= stations) return;
  int best = 0;
  for (int i = 1; i < days; ++i) {
    if (readings[i * stations + s] < readings[best * stations + s]) best = i;
  }
  day[s] = best;
}

// Distance from each query to the nearest of n points, a multiple of 128.
__global__ void closest_global(const float2* queries, const float2* points, float* out, int n) {
  const float2 q = queries[INDEX];
  float best = 1e30F;
  for (int j = 0; j < n; ++j) {
    const float dx = q.x - points[j].x, dy = q.y - points[j].y;
    best = fminf(best, sqrtf(dx * dx + dy * dy));
  }
  out[INDEX] = best;
}

__global__ void closest_tiled(const float2* queries, const float2* points, float* out, int n) {
  __shared__ float2 tile[128];
  const float2 q = queries[INDEX];
  float best = 1e30F;
  for (int start = 0; start < n; start += 128) {
    tile[threadIdx.x] = points[start + threadIdx.x];
    __syncthreads();
    for (const float2 p : tile) {
      best = fminf(best, (q.x - p.x) * (q.x - p.x) + (q.y - p.y) * (q.y - p.y));
    }
    __syncthreads();
  }
  out[INDEX] = sqrtf(best);
}

__global__ void judges_trimmed_mean(const float* scores, float* out, int n, int judges) {
  const int i = INDEX;
  if (i >= n) return;
  float sorted[16];
  for (int j = 0; j < judges; ++j) {
    const float score = scores[i * judges + j];
    int at = j;
    for (; at > 0 && sorted[at - 1] > score; --at) sorted[at] = sorted[at - 1];
    sorted[at] = score;
  }
  float sum = 0;
  for (int j = 2; j < judges - 2; ++j) sum += sorted[j];
  out[i] = sum / (judges - 4);
}

// Counting.

__global__ void ages_global(const unsigned* ages, unsigned* bins, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&bins[ages[i]], 1);
}

__global__ void ages_shared(const unsigned* ages, unsigned* bins, int n) {
  __shared__ unsigned counts[kAges];
  const int i = INDEX, t = threadIdx.x;
  if (t < kAges) counts[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&counts[ages[i]], 1);
  __syncthreads();
  if (t < kAges) atomicAdd(&bins[t], counts[t]);
}

__global__ void ages_coarsened(const unsigned* ages, unsigned* bins, int n) {
  __shared__ unsigned counts[kAges];
  const int t = threadIdx.x;
  if (t < kAges) counts[t] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&counts[ages[i]], 1);
  __syncthreads();
  if (t < kAges && counts[t] > 0) atomicAdd(&bins[t], counts[t]);
}

__global__ void passing_atomic_each(const float* marks, int* list, unsigned* count, int n) {
  const int i = INDEX;
  if (i < n && marks[i] >= 0.6F) list[atomicAdd(count, 1) % kM] = i;
}

__global__ void passing_block_queue(const float* marks, int* list, unsigned* count, int n) {
  __shared__ int queue[256];
  __shared__ unsigned length, start;
  const int i = INDEX;
  if (threadIdx.x == 0) length = 0;
  __syncthreads();
  if (i < n && marks[i] >= 0.6F) queue[atomicAdd(&length, 1)] = i;
  __syncthreads();
  if (threadIdx.x == 0) start = atomicAdd(count, length);
  __syncthreads();
  if (threadIdx.x < length) list[(start + threadIdx.x) % kM] = queue[threadIdx.x];
}

__global__ void inversions(const int* values, unsigned long long* total, int n) {
  const int i = INDEX;
  if (i >= n) return;
  unsigned count = 0;
  for (int j = i + 1; j < n; ++j) count += values[j] < values[i];
  atomicAdd(total, count);
}

// A block for each board, a thread for each cell.
__global__ void sudoku_conflicts(const unsigned* boards, unsigned* conflicts) {
  __shared__ unsigned cells[9][9];
  const int x = threadIdx.x, y = threadIdx.y;
  const unsigned digit = boards[blockIdx.x * 81 + y * 9 + x] % 10;
  cells[y][x] = digit;
  __syncthreads();
  if (digit == 0) return;
  int same = 0;
  for (int k = 0; k < 9; ++k) {
    same += (cells[y][k] == digit) + (cells[k][x] == digit);
    same += cells[y / 3 * 3 + k / 3][x / 3 * 3 + k % 3] == digit;
  }
  if (same > 3) atomicAdd(&conflicts[blockIdx.x], 1);
}

__global__ void minesweeper_hints(const float* field, unsigned* hints, int n) {
  const int x = INDEX, y = ROW;
  if (x >= n || y >= n || field[y * n + x] > 0.15F) return;
  for (int j = max(y - 1, 0); j <= min(y + 1, n - 1); ++j) {
    for (int i = max(x - 1, 0); i <= min(x + 1, n - 1); ++i) atomicAdd(&hints[j * n + i], 1);
  }
}

__global__ void armstrong_numbers(unsigned* count, int n) {
  const int number = INDEX;
  if (number >= n) return;
  int digits[10], length = 0, sum = 0;
  for (int rest = number; rest > 0; rest /= 10) digits[length++] = rest % 10;
  for (int i = 0; i < length; ++i) {
    int power = 1;
    for (int j = 0; j < length; ++j) power *= digits[i];
    sum += power;
  }
  if (sum == number) atomicAdd(count, 1);
}

__global__ void pythagorean_triples(unsigned* count, int n) {
  const int a = INDEX + 1, b = ROW + 1;
  if (a > b || b > n) return;
  const int c = static_cast<int>(sqrt(static_cast<double>(a * a + b * b)));
  if (c * c == a * a + b * b) atomicAdd(count, 1);
}

// Each thread tries one way of putting a queen in every row.
__global__ void queens_brute_force(unsigned* count, int n, int boards) {
  int code = INDEX, columns[12];
  if (code >= boards) return;
  for (int row = 0; row < n; ++row) {
    columns[row] = code % n;
    code /= n;
    for (int above = 0; above < row; ++above) {
      const int apart = abs(columns[row] - columns[above]);
      if (apart == 0 || apart == row - above) return;
    }
  }
  atomicAdd(count, 1);
}

__global__ void inside_polygon(const float2* points, unsigned char* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float2 p = points[i];
  bool inside = false;
  for (int k = 0; k < kCorners; ++k) {
    const float2 a = corners[k], b = corners[(k + 1) % kCorners];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y)) {
      inside = !inside;
    }
  }
  out[i] = inside;
}

// Simulations.

__device__ unsigned draw(unsigned& state) {
  state = state * 1664525U + 1013904223U;
  return state >> 16;
}

__global__ void dice_global(const unsigned* seeds, unsigned* totals, int throws) {
  unsigned state = seeds[INDEX];
  for (int i = 0; i < throws; ++i) atomicAdd(&totals[draw(state) % 6 + draw(state) % 6], 1);
}

__global__ void dice_local(const unsigned* seeds, unsigned* totals, int throws) {
  unsigned state = seeds[INDEX], counts[11] = {};
  for (int i = 0; i < throws; ++i) ++counts[draw(state) % 6 + draw(state) % 6];
  for (int i = 0; i < 11; ++i) atomicAdd(&totals[i], counts[i]);
}

__global__ void gamblers_ruin(const unsigned* seeds, int* rounds, int goal, int limit) {
  unsigned state = seeds[INDEX];
  int purse = goal / 2, round = 0;
  for (; purse > 0 && purse < goal && round < limit; ++round) purse += draw(state) < 32000 ? 1 : -1;
  rounds[INDEX] = round;
}

__global__ void poisson_global(const double* u, const double* f, double* next, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  next[i] = (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - f[i]) / 4;
}

__global__ void poisson_shared(const double* u, const double* f, double* next, int n) {
  __shared__ double tile[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y, x = INDEX, y = ROW, i = y * n + x;
  if (x < n && y < n) tile[ty][tx] = u[i];
  __syncthreads();
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const double west = tx > 0 ? tile[ty][tx - 1] : u[i - 1];
  const double east = tx < kTile - 1 ? tile[ty][tx + 1] : u[i + 1];
  const double north = ty > 0 ? tile[ty - 1][tx] : u[i - n];
  const double south = ty < kTile - 1 ? tile[ty + 1][tx] : u[i + n];
  next[i] = (west + east + north + south - f[i]) / 4;
}

struct Ball {
  float x, y, vx, vy, radius;
};

__global__ void bouncing_balls(const Ball* in, Ball* out, float dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  Ball ball = in[i];
  ball.vy -= 9.81F * dt;
  ball.x += ball.vx * dt;
  ball.y += ball.vy * dt;
  if (ball.x < 0.1F * ball.radius || ball.x > 1 - 0.1F * ball.radius) ball.vx = -ball.vx;
  if (ball.y < 0.1F * ball.radius) ball.vy *= -0.9F;
  out[i] = ball;
}

__global__ void predator_prey(const double* start, double* history, double dt, int days, int n) {
  const int i = INDEX;
  if (i >= n) return;
  double hares = 1 + start[i], foxes = 1 + start[n + i];
  for (int day = 0; day < days; ++day) {
    for (int hour = 0; hour < 24; ++hour) {
      hares += dt * hares * (1.1 - 0.4 * foxes / (1 + 0.1 * hares));
      foxes += dt * foxes * (0.1 * hares - 0.4);
    }
    history[day * n + i] = hares;
  }
}

__global__ void automaton_rings(const unsigned* seeds, unsigned char* out, int rule, int steps) {
  __shared__ unsigned char cells[2][200];
  const int t = threadIdx.x;
  cells[0][t] = seeds[INDEX] & 1;
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const unsigned char* now = cells[step % 2];
    const int pattern = 4 * now[(t + 199) % 200] + 2 * now[t] + now[(t + 1) % 200];
    cells[1 - step % 2][t] = (rule >> pattern) & 1;
  }
  out[INDEX] = cells[steps % 2][t];
}

__global__ void ripple_tank(const float2* sources, float* out, float time, int count, int n) {
  const int x = INDEX, y = ROW;
  if (x >= n || y >= n) return;
  float height = 0;
  for (int s = 0; s < count; ++s) {
    const float dx = x - n * sources[s].x, dy = y - n * sources[s].y;
    const float distance = sqrtf(dx * dx + dy * dy);
    height += expf(-0.002F * distance) * cosf(0.3F * distance - time);
  }
  out[y * n + x] = height;
}

static unsigned blocks(int n, int size) { return (n + size - 1) / size; }
static dim3 cover(int w, int h, dim3 block) { return {blocks(w, block.x), blocks(h, block.y)}; }

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  const float *a = bench.in, *b = a + 8 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  const unsigned* random = bench.random;
  const auto* numbers = reinterpret_cast<const int*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto* rgba = reinterpret_cast<const uchar4*>(random);
  const auto* points = reinterpret_cast<const float2*>(a);
  float *out = bench.out, *sums = out + 14 * kM;
  auto* ints = bench.out_as<int>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<unsigned char>();
  unsigned* counts = bench.out_as<unsigned>() + 12 * kM;
  unsigned state = 1;
  const auto next = [&] { return (state = state * 22695477U + 1) >> 16; };
  auto* ages = Bench::upload<unsigned>(kM, [&] { return next() % 51 + next() % 50; });
  auto* text = Bench::upload<char>(3 * kM, [&] { return next() % 6 ? 'a' + next() % 26 : ' '; });
  cudaMemcpyToSymbol(sharpening, b, sizeof(sharpening), 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(corners, b, sizeof(corners), 0, cudaMemcpyDeviceToDevice);
  const dim3 square(16, 16), wide(32, 8), big(32, 32), small(8, 8), tens(10, 10), odd(20, 20);

  RUN(clamp_to_range, blocks(8000000, 256), 256, a, out, 0.2F, 0.8F, 8000000);
  RUN(circular_shift, 120, 512, numbers, ints, 1001, 4000000);
  RUN(zip_arrays, blocks(2500000, 128), 128, d, e, doubles, 2500000);
  RUN(hypotenuses, blocks(5000000, 768), 384, a, b, out, 5000000);
  RUN(hadamard_by_element, cover(2500, 1800, square), square, a, b, out, 1800, 2500);
  RUN(hadamard_block_per_row, 1800, 100, a, b, out, 2500);
  RUN(abt_naive, cover(360, 420, square), square, a, b, out, 420, 360, 250);
  RUN(abt_tiled, cover(360, 420, square), square, a, b, out, 420, 360, 250);
  RUN(symmetrise_direct, cover(1900, 1900, big), big, a, out, 1900);
  RUN(symmetrise_tiled, cover(1900, 1900, big), big, a, out, 1900);
  RUN(kronecker, cover(1500, 1500, wide), wide, a, b, out, 60, 25);
  RUN(hilbert_matrix, cover(1400, 1400, square), square, doubles, 1400);
  RUN(diagonal_of_product, blocks(1500, 64), 64, a, b, out, 1500);
  RUN(banded_matvec, blocks(250000, 256), 256, d, e, doubles, 250000, 7);
  RUN_SHARED(forward_substitution, 200, 160, 160 * sizeof(float), a, b, out);
  RUN(polymul, blocks(9999, 128), 128, a, b, out, 5000);
  RUN(derivative_global, 3 * kM / 512, 512, a, out, 3 * kM);
  RUN(derivative_shared, 3 * kM / 512, 512, a, out);
  RUN(tariff_branches, blocks(3500000, 256), 256, a, out, 3500000);
  RUN(tariff_table, blocks(3500000, 256), 256, a, out, 3500000);
  RUN(vigenere, 3 * kM / 1024, 1024, text, bench.out_as<char>(), 7, 3 * kM);

  RUN(sepia_tone, cover(1920, 1080, square), square, reinterpret_cast<const uchar3*>(random),
      bench.out_as<uchar3>(), 1920, 1080);
  RUN(chroma_key, 1920 * 1080 / 64, 64, rgba, rgba + 2 * kM, bench.out_as<uchar4>(), 1920 * 1080);
  RUN(crop_planes, cover(1250, 900, small), dim3(8, 8, 3), a, out, 2048, 301, 1250, 900);
  RUN(sharpen_global, cover(1200, 750, square), square, a, b, out, 1200, 750, 5);
  RUN(sharpen_constant, cover(1200, 750, square), square, a, out, 1200, 750);
  RUN(sharpen_tiled, cover(1200, 750, square), square, a, out, 1200, 750);
  RUN(thumbnail_atomic, cover(2048, 1024, square), square, bytes, sums, 2048, 4);
  RUN(thumbnail_gather, cover(512, 256, square), square, bytes, sums, 2048, 4);
  RUN(pixelate, cover(1600, 1200, tens), tens, bytes, pixels, 1600);
  RUN(adaptive_threshold, cover(640, 480, odd), odd, bytes, pixels, 640, 480, 4);

  RUN(manhattan_atomic, 128, 256, a, b, sums, 2000000);
  RUN_SHARED(manhattan_strided_tree, blocks(2000000, 256), 256, 1024, a, b, sums, 2000000);
  RUN(manhattan_shuffles, 264, 512, a, b, sums, 2000000);
  RUN(students_thread_each, blocks(50000, 128), 128, a, b, out, 50000, 120);
  RUN(students_warp_each, dim3(1, 50000 / 8), wide, a, b, out, 120);
  RUN(suffix_thread_per_row, blocks(3000, 32), 32, a, out, 3000);
  RUN(suffix_doubling, 3000, 512, a, out);
  RUN(suffix_three_phases, 3000, 64, a, out);
  RUN(segmented_scan, 4000, 256, a, random, out);
  RUN(coldest_day, blocks(12000, 128), 128, a, ints, 365, 12000);
  RUN(closest_global, 100, 128, points, points + kM, out, 2048);
  RUN(closest_tiled, 100, 128, points, points + kM, out, 2048);
  RUN(judges_trimmed_mean, blocks(200000, 256), 256, a, out, 200000, 11);

  RUN(ages_global, blocks(1000000, 256), 256, ages, counts, 1000000);
  RUN(ages_shared, blocks(1000000, 256), 256, ages, counts, 1000000);
  RUN(ages_coarsened, 64, 256, ages, counts, 1000000);
  RUN(passing_atomic_each, blocks(2400000, 256), 256, a, ints, counts - 1, 2400000);
  RUN(passing_block_queue, blocks(2400000, 256), 256, a, ints, counts - 2, 2400000);
  RUN(inversions, blocks(8000, 256), 256, numbers, bench.out_as<unsigned long long>(), 8000);
  RUN(sudoku_conflicts, 20000, dim3(9, 9), random, counts);
  RUN(minesweeper_hints, cover(1200, 1200, square), square, a, counts, 1200);
  RUN(armstrong_numbers, blocks(1000000, 500), 500, counts, 1000000);
  RUN(pythagorean_triples, cover(2500, 2500, big), big, counts, 2500);
  RUN(queens_brute_force, blocks(823543, 128), 128, counts, 7, 823543);
  RUN(inside_polygon, blocks(500000, 192), 192, points, pixels, 500000);

  RUN(dice_global, 40, 256, random, counts, 60);
  RUN(dice_local, 40, 256, random, counts, 60);
  RUN(gamblers_ruin, 250, 128, random, ints, 30, 5000);
  RUN(poisson_global, cover(1500, 1500, square), square, d, e, doubles, 1500);
  RUN(poisson_shared, cover(1500, 1500, square), square, d, e, doubles, 1500);
  RUN(bouncing_balls, blocks(1500000, 256), 256, reinterpret_cast<const Ball*>(a),
      bench.out_as<Ball>(), 0.01F, 1500000);
  RUN(predator_prey, blocks(10000, 96), 96, d, doubles, 0.01, 30, 10000);
  RUN(automaton_rings, 150, 200, random, pixels, 30, 400);
  RUN(ripple_tank, cover(900, 900, small), small, points, out, 1.5F, 6, 900);
  cudaFree(ages);
  cudaFree(text);
  return bench.finish();
}
