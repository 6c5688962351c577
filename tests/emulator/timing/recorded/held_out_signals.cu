// Image, audio and table kernels, whose times played no part in making the model.
// Those that share a first word do one job.
#include "bench.h"

using Byte = unsigned char;
constexpr int kWidth = 1920, kHeight = 1080, kPixels = kWidth * kHeight;
constexpr int kEchoTaps = 256, kStores = 200, kHues = 360, kSensors = 96;

struct Employee {
  int id, department;
  float hours, rate, bonus;
  char name[20];
};

__device__ int clamped(int value, int last) { return min(max(value, 0), last); }
__device__ Byte to_byte(float value) { return static_cast<Byte>(fminf(fmaxf(value, 0), 255)); }

// Images and video frames.

__global__ void chromakey_channels(const Byte* front, const Byte* back, Byte* out) {
  const int x = INDEX, y = ROW, i = 4 * (y * kWidth + x);
  if (x >= kWidth || y >= kHeight) return;
  const bool green = front[i + 1] > front[i] + 30 && front[i + 1] > front[i + 2] + 30;
  for (int c = 0; c < 4; ++c) out[i + c] = green ? back[i + c] : front[i + c];
}

__global__ void chromakey_uchar4(const uchar4* front, const uchar4* back, uchar4* out) {
  const int i = INDEX;
  if (i >= kPixels) return;
  uchar4 p = front[i];
  if (p.y > p.x + 30 && p.y > p.z + 30) p = back[i];
  out[i] = p;
}

__global__ void motion_atomic_each(const Byte* now, const Byte* before, unsigned* moved, int n) {
  const int i = INDEX;
  if (i < n && abs(now[i] - before[i]) > 160) atomicAdd(moved, 1);
}

__global__ void motion_shared_counter(const Byte* now, const Byte* before, unsigned* moved, int n) {
  __shared__ unsigned count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const int i = INDEX;
  if (i < n && abs(now[i] - before[i]) > 160) atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(moved, count);
}

__global__ void motion_striding(const Byte* now, const Byte* before, unsigned* moved, int n) {
  unsigned count = 0;
  for (int i = INDEX; i < n; i += THREADS) count += abs(now[i] - before[i]) > 160;
  atomicAdd(moved, count);
}

__global__ void defocus_direct(const float* in, float* out, int width, int height, int radius) {
  const int x = INDEX, y = ROW;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      sum += in[clamped(y + dy, height - 1) * width + clamped(x + dx, width - 1)];
  out[y * width + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

__global__ void defocus_tiled(const float* in, float* out, int width, int height) {
  __shared__ float tile[22][22];
  const int left = blockIdx.x * 16, top = blockIdx.y * 16, x = INDEX, y = ROW;
  for (int r = threadIdx.y; r < 22; r += 16)
    for (int c = threadIdx.x; c < 22; c += 16)
      tile[r][c] = in[clamped(top + r - 3, height - 1) * width + clamped(left + c - 3, width - 1)];
  __syncthreads();
  float sum = 0;
  for (int r = 0; r < 7; ++r)
    for (int c = 0; c < 7; ++c) sum += tile[threadIdx.y + r][threadIdx.x + c];
  if (x < width && y < height) out[y * width + x] = sum / 49;
}

// The picture's sides are multiples of the cell's.
__global__ void pixelate_per_pixel(const Byte* in, Byte* out, int width, int cell) {
  const int x = INDEX, y = ROW, corner = y / cell * cell * width + x / cell * cell;
  int sum = 0;
  for (int r = 0; r < cell; ++r)
    for (int c = 0; c < cell; ++c) sum += in[corner + r * width + c];
  out[y * width + x] = sum / (cell * cell);
}

__global__ void pixelate_thread_per_cell(const Byte* in, Byte* out, int width, int cell) {
  const int corner = ROW * cell * width + INDEX * cell;
  int sum = 0;
  for (int r = 0; r < cell; ++r)
    for (int c = 0; c < cell; ++c) sum += in[corner + r * width + c];
  for (int r = 0; r < cell; ++r)
    for (int c = 0; c < cell; ++c) out[corner + r * width + c] = sum / (cell * cell);
}

__global__ void pixelate_block_per_cell(const Byte* in, Byte* out, int width) {
  __shared__ unsigned sum;
  if (threadIdx.x == 0 && threadIdx.y == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[ROW * width + INDEX]);
  __syncthreads();
  out[ROW * width + INDEX] = sum / (blockDim.x * blockDim.y);
}

__device__ int hue_of(const Byte* rgb) {
  const float r = rgb[0], g = rgb[1], b = rgb[2];
  const float high = fmaxf(r, fmaxf(g, b)), range = high - fminf(r, fminf(g, b));
  if (range == 0) return 0;
  if (high == r) return static_cast<int>(360 + 60 * (g - b) / range) % kHues;
  if (high == g) return static_cast<int>(120 + 60 * (b - r) / range);
  return static_cast<int>(240 + 60 * (r - g) / range);
}

__global__ void hues_global(const Byte* rgb, unsigned* bins, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&bins[hue_of(&rgb[3 * i])], 1);
}

__global__ void hues_shared(const Byte* rgb, unsigned* bins, int n) {
  __shared__ unsigned local[kHues];
  for (int h = threadIdx.x; h < kHues; h += blockDim.x) local[h] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&local[hue_of(&rgb[3 * i])], 1);
  __syncthreads();
  for (int h = threadIdx.x; h < kHues; h += blockDim.x) atomicAdd(&bins[h], local[h]);
}

__global__ void sepia_tone(const uchar3* in, uchar3* out, int width, int height) {
  const int x = INDEX, y = ROW;
  if (x >= width || y >= height) return;
  const uchar3 p = in[y * width + x];
  out[y * width + x] = make_uchar3(to_byte(0.393 * p.x + 0.769 * p.y + 0.189 * p.z),
                                   to_byte(0.349 * p.x + 0.686 * p.y + 0.168 * p.z),
                                   to_byte(0.272 * p.x + 0.534 * p.y + 0.131 * p.z));
}

__global__ void nv12_to_rgb(const Byte* frame, Byte* rgb) {
  const int x = INDEX, y = ROW, i = y * kWidth + x;
  if (x >= kWidth || y >= kHeight) return;
  const Byte* chroma = &frame[kPixels + y / 2 * kWidth + x / 2 * 2];
  const float luma = frame[i], u = chroma[0] - 128, v = chroma[1] - 128;
  rgb[3 * i] = to_byte(luma + 1.402F * v);
  rgb[3 * i + 1] = to_byte(luma - 0.344F * u - 0.714F * v);
  rgb[3 * i + 2] = to_byte(luma + 1.772F * u);
}

__global__ void background_update(const Byte* frame, float* model, Byte* mask, float rate, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float change = frame[i] - model[i];
  model[i] += rate * change;
  mask[i] = fabsf(change) > 25 ? 255 : 0;
}

__global__ void watermark_corner(const uchar4* logo, Byte* rgb, int width, int left, int top) {
  const int x = INDEX, y = ROW;
  const uchar4 p = logo[y * width + x];
  const float alpha = p.w / 255.0F;
  Byte* pixel = &rgb[3 * ((top + y) * kWidth + left + x)];
  pixel[0] = to_byte(alpha * p.x + (1 - alpha) * pixel[0]);
  pixel[1] = to_byte(alpha * p.y + (1 - alpha) * pixel[1]);
  pixel[2] = to_byte(alpha * p.z + (1 - alpha) * pixel[2]);
}

__global__ void crop_clip(const float* in, float* out, int side, int left, int top) {
  const int x = INDEX, y = ROW, frame = blockIdx.z;
  if (x < side && y < side)
    out[(frame * side + y) * side + x] = in[frame * kPixels + (top + y) * kWidth + left + x];
}

__global__ void thumbnail_average(const Byte* rgb, Byte* out, int width, int height, int factor) {
  const int x = INDEX, y = ROW;
  if (x >= width || y >= height) return;
  for (int c = 0; c < 3; ++c) {
    int sum = 0;
    for (int dy = 0; dy < factor; ++dy)
      for (int dx = 0; dx < factor; ++dx)
        sum += rgb[3 * ((y * factor + dy) * width * factor + x * factor + dx) + c];
    out[3 * (y * width + x) + c] = sum / (factor * factor);
  }
}

__global__ void sharpen_colour(const Byte* in, Byte* out, int width, int height) {
  const int x = INDEX, y = ROW;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  for (int c = 0; c < 3; ++c) {
    const int i = 3 * (y * width + x) + c;
    const int around = in[i - 3] + in[i + 3] + in[i - 3 * width] + in[i + 3 * width];
    out[i] = clamped(5 * in[i] - around, 255);
  }
}

__global__ void binarise_scan(const Byte* in, Byte* out, int level, int n) {
  const int i = INDEX;
  if (i < n) out[i] = in[i] > level ? 255 : 0;
}

// A block for each 16 x 16 macroblock and a thread for each displacement.
__global__ void macroblock_search(const Byte* now, const Byte* before, unsigned* best) {
  const int left = blockIdx.x * 16, top = blockIdx.y * 16;
  const Byte* moved = &before[(top + threadIdx.y) * kWidth + left + threadIdx.x];
  unsigned cost = 0;
  for (int r = 0; r < 16; ++r)
    for (int c = 0; c < 16; ++c)
      cost += abs(now[(top + 4 + r) * kWidth + left + 4 + c] - moved[r * kWidth + c]);
  atomicMin(&best[blockIdx.y * gridDim.x + blockIdx.x], cost << 8 | threadIdx.y << 4 | threadIdx.x);
}

__global__ void palette_nearest(const uchar4* in, const uchar4* palette, Byte* out, int colours) {
  const uchar4 p = in[INDEX];
  int least = 1 << 30, best = 0;
  for (int k = 0; k < colours; ++k) {
    const int r = p.x - palette[k].x, g = p.y - palette[k].y, b = p.z - palette[k].z;
    const int distance = r * r + g * g + b * b;
    if (distance < least) least = distance, best = k;
  }
  out[INDEX] = best;
}

__global__ void deinterlace_lines(const float* in, float* out, int width, int height) {
  const int y = blockIdx.x;
  for (int x = threadIdx.x; x < width; x += blockDim.x) {
    const int i = y * width + x;
    out[i] = y % 2 == 0 || y == height - 1 ? in[i] : (in[i - width] + in[i + width]) / 2;
  }
}

__global__ void startrail_maximum(const float* frames, float* out, int pixels, int count) {
  const int i = INDEX;
  if (i >= pixels) return;
  float brightest = 0;
  for (int f = 0; f < count; ++f) brightest = fmaxf(brightest, frames[f * pixels + i]);
  out[i] = brightest;
}

// Audio and other signals.

__global__ void loudness_threads(const float* in, float* decibels, int windows, int length) {
  const int w = INDEX;
  if (w >= windows) return;
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += in[w * length + i] * in[w * length + i];
  decibels[w] = 20 * log10f(sqrtf(sum / length));
}

__global__ void loudness_warps(const float* in, float* decibels, int windows, int length) {
  const int w = INDEX / 32, lane = threadIdx.x % 32;
  if (w >= windows) return;
  float sum = 0;
  for (int i = lane; i < length; i += 32) sum += in[w * length + i] * in[w * length + i];
  sum = warp_sum(sum);
  if (lane == 0) decibels[w] = 20 * log10f(sqrtf(sum / length));
}

__global__ void reverb_in_memory(const float* dry, const float* room, float* wet, int n) {
  const int i = INDEX;
  if (i >= n) return;
  wet[i] = 0;
  for (int k = 0; k < kEchoTaps && k <= i; ++k) wet[i] += room[k] * dry[i - k];
}

// Blocks have kEchoTaps threads.
__global__ void reverb_shared(const float* dry, const float* room, float* wet, int n) {
  __shared__ float taps[kEchoTaps], samples[2 * kEchoTaps];
  const int i = INDEX, t = threadIdx.x;
  taps[t] = room[t];
  samples[t] = i >= kEchoTaps ? dry[i - kEchoTaps] : 0;
  samples[t + kEchoTaps] = i < n ? dry[i] : 0;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < kEchoTaps; ++k) sum += taps[k] * samples[t + kEchoTaps - k];
  if (i < n) wet[i] = sum;
}

__global__ void pcm_to_float(const short* in, float* out, int n) {
  const int i = INDEX;
  if (i < n) out[i] = in[i] / 32768.0F;
}

__global__ void fade_in_place(float* samples, int ramp, int n) {
  const int i = INDEX;
  if (i < n) samples[i] *= fminf(1, static_cast<float>(min(i, n - 1 - i)) / ramp);
}

__global__ void mixdown_tracks(const float* in, const float2* pan, float2* out, int tracks, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    float left = 0, right = 0;
    for (int t = 0; t < tracks; ++t) {
      left += pan[t].x * in[t * n + i];
      right += pan[t].y * in[t * n + i];
    }
    out[i] = make_float2(tanhf(left), tanhf(right));
  }
}

__global__ void resample_linear(const float* in, float* out, double ratio, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const double position = i * ratio;
  const int k = static_cast<int>(position);
  out[i] = in[k] + static_cast<float>(position - k) * (in[k + 1] - in[k]);
}

__global__ void goertzel_tones(const float* in, float* power, int length) {
  const float factor = 2 * cosf(6.2831853F * (200 + 50 * threadIdx.x) / 8000);
  float last = 0, earlier = 0;
  for (int i = 0; i < length; ++i) {
    const float next = in[blockIdx.x * length + i] + factor * last - earlier;
    earlier = last;
    last = next;
  }
  power[INDEX] = last * last + earlier * earlier - factor * last * earlier;
}

__global__ void compressor_clips(const float* in, float* out, int length) {
  float level = 0;
  for (int i = INDEX * length; i < (INDEX + 1) * length; ++i) {
    const float size = fabsf(in[i]);
    level += (size > level ? 0.2F : 0.02F) * (size - level);
    out[i] = level > 0.75F ? in[i] * 0.75F / level : in[i];
  }
}

__global__ void crossings_per_frame(const short* in, unsigned* counts, int frame, int n) {
  const int i = INDEX;
  if (i > 0 && i < n && (in[i] < 0) != (in[i - 1] < 0)) atomicAdd(&counts[i / frame], 1);
}

__global__ void flanger_effect(const float* in, float* out, float rate, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const int delay = static_cast<int>(150 + 100 * sinf(6.2831853F * rate * i / 44100));
  out[i] = 0.7F * in[i] + (i >= delay ? 0.3F * in[i - delay] : 0);
}

__global__ void mulaw_encode(const float* in, Byte* out, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    const float x = 2 * in[i] - 1;
    out[i] = to_byte(128 + 127 * copysignf(logf(1 + 255 * fabsf(x)) / logf(256), x));
  }
}

__global__ void lag_scores(const float* first, const float* second, float* scores, int length) {
  extern __shared__ float partial[];
  const int t = threadIdx.x;
  partial[t] = 0;
  for (int i = t; i < length; i += blockDim.x) partial[t] += first[i] * second[i + blockIdx.x];
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) scores[blockIdx.x] = partial[0];
}

__global__ void despike_median(const float* in, float* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float window[11];
  for (int k = 0; k < 11; ++k) {
    const float value = in[clamped(i + k - 5, n - 1)];
    int j = k;
    for (; j > 0 && window[j - 1] > value; --j) window[j] = window[j - 1];
    window[j] = value;
  }
  out[i] = window[5];
}

// Tables, statistics and searches.

__device__ float wage(float hours, float rate, float bonus) {
  return rate * (hours > 40 ? 40 + 1.5F * (hours - 40) : hours) + bonus;
}

__global__ void payroll_records(const Employee* staff, float* pay, int n) {
  const int i = INDEX;
  if (i < n) pay[i] = wage(staff[i].hours, staff[i].rate, staff[i].bonus);
}

__global__ void payroll_columns(const float* hours, const float* rates, const float* bonuses,
                                float* pay, int n) {
  const int i = INDEX;
  if (i < n) pay[i] = wage(hours[i], rates[i], bonuses[i]);
}

__global__ void takings_global(const int* store, const float* amount, float* totals, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&totals[store[i]], amount[i]);
}

__global__ void takings_shared(const int* store, const float* amount, float* totals, int n) {
  __shared__ float local[kStores];
  if (threadIdx.x < kStores) local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&local[store[i]], amount[i]);
  __syncthreads();
  if (threadIdx.x < kStores) atomicAdd(&totals[threadIdx.x], local[threadIdx.x]);
}

__global__ void overdue_append(const float* age, const float* owed, unsigned* count, int* rows,
                               int n) {
  const int i = INDEX;
  if (i < n && age[i] > 0.8F && owed[i] > 0.5F) rows[atomicAdd(count, 1) % n] = i;
}

__global__ void overdue_block_queue(const float* age, const float* owed, unsigned* count, int* rows,
                                    int n) {
  __shared__ int queue[512];
  __shared__ unsigned length, start;
  if (threadIdx.x == 0) length = 0;
  __syncthreads();
  const int i = INDEX;
  if (i < n && age[i] > 0.8F && owed[i] > 0.5F) queue[atomicAdd(&length, 1)] = i;
  __syncthreads();
  if (threadIdx.x == 0) start = atomicAdd(count, length);
  __syncthreads();
  if (threadIdx.x < length) rows[(start + threadIdx.x) % n] = queue[threadIdx.x];
}

__global__ void join_linear(const int* orders, const int* ids, int* rows, int customers, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int row = 0;
  while (row < customers && ids[row] != orders[i]) ++row;
  rows[i] = row < customers ? row : -1;
}

__global__ void join_bisecting(const int* orders, const int* ids, int* rows, int customers, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int low = 0, high = customers - 1;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (ids[middle] < orders[i])
      low = middle + 1;
    else
      high = middle;
  }
  rows[i] = ids[low] == orders[i] ? low : -1;
}

// The four sums of a least-squares line.
__global__ void trendline_atomics(const float* x, const float* y, float* sums, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float terms[4] = {x[i], y[i], x[i] * x[i], x[i] * y[i]};
  for (int k = 0; k < 4; ++k) atomicAdd(&sums[k], terms[k]);
}

__global__ void trendline_tree(const float* x, const float* y, float* sums, int n) {
  __shared__ float part[4][256];
  const int i = INDEX, t = threadIdx.x;
  const float u = i < n ? x[i] : 0, v = i < n ? y[i] : 0;
  part[0][t] = u, part[1][t] = v, part[2][t] = u * u, part[3][t] = u * v;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step)
      for (int k = 0; k < 4; ++k) part[k][t] += part[k][t + step];
  }
  if (t == 0)
    for (int k = 0; k < 4; ++k) atomicAdd(&sums[k], part[k][0]);
}

__global__ void trendline_shuffles(const float* x, const float* y, float* sums, int n) {
  float own[4] = {};
  for (int i = INDEX; i < n; i += THREADS)
    own[0] += x[i], own[1] += y[i], own[2] += x[i] * x[i], own[3] += x[i] * y[i];
  for (int k = 0; k < 4; ++k) {
    const float total = warp_sum(own[k]);
    if (threadIdx.x % 32 == 0) atomicAdd(&sums[k], total);
  }
}

// The text has room for a whole word after its last position.
__global__ void keyword_positions(const char* text, const char* word, int length, unsigned* hits,
                                  int n) {
  const int i = INDEX;
  if (i >= n) return;
  int k = 0;
  while (k < length && text[i + k] == word[k]) ++k;
  if (k == length) atomicAdd(hits, 1);
}

__global__ void keyword_chunks(const char* text, const char* word, int length, unsigned* hits,
                               int n) {
  const int chunk = (n + THREADS - 1) / THREADS, first = INDEX * chunk;
  unsigned found = 0;
  for (int i = first; i < min(first + chunk, n); ++i) {
    int k = 0;
    while (k < length && text[i + k] == word[k]) ++k;
    found += k == length;
  }
  if (found > 0) atomicAdd(hits, found);
}

__global__ void sensors_thread_per_column(const double* table, double* means, int rows) {
  double sum = 0;
  for (int r = 0; r < rows; ++r) sum += table[r * kSensors + threadIdx.x];
  means[threadIdx.x] = sum / rows;
}

__global__ void sensors_block_per_column(const double* table, double* means, int rows) {
  __shared__ double part[256];
  const int t = threadIdx.x;
  double sum = 0;
  for (int r = t; r < rows; r += blockDim.x) sum += table[r * kSensors + blockIdx.x];
  part[t] = sum;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) means[blockIdx.x] = part[0] / rows;
}

__global__ void sensors_strips(const double* table, double* means, int rows) {
  double sum = 0;
  for (int r = blockIdx.x; r < rows; r += gridDim.x) sum += table[r * kSensors + threadIdx.x];
  atomicAdd(&means[threadIdx.x], sum / rows);
}

__global__ void outliers_flagged(const double* table, const double* means, const double* deviations,
                                 bool* flags, int columns, int n) {
  const int i = INDEX;
  if (i < n) flags[i] = fabs((table[i] - means[i % columns]) / deviations[i % columns]) > 3;
}

// A reading below `least` is missing, and takes the last good one.
__global__ void gaps_filled(const float* in, float* out, float least, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int j = i;
  while (j > 0 && in[j] < least) --j;
  out[i] = in[j];
}

__global__ void newlines_counted(const char* text, unsigned* lines, int n) {
  const int i = INDEX;
  if (i < n && text[i] == '\n') atomicAdd(lines, 1);
}

__global__ void parse_fields(const char* text, int* values, int width, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int value = 0;
  for (int k = 0; k < width; ++k) {
    const char c = text[i * width + k];
    if (c >= '0' && c <= '9') value = 10 * value + (c - '0');
  }
  values[i] = value;
}

__global__ void duplicates_marked(const int* keys, int* repeated, int n) {
  const int i = INDEX;
  if (i >= n) return;
  int earlier = 0;
  for (int j = 0; j < i; ++j) earlier += keys[j] == keys[i];
  repeated[i] = earlier;
}

__global__ void weekly_heatmap(const unsigned* seconds, unsigned* cells, int n) {
  for (int i = INDEX; i < n; i += THREADS)
    atomicAdd(&cells[(seconds[i] / 86400 + 4) % 7 * 24 + seconds[i] / 3600 % 24], 1);
}

__global__ void density_estimate(const float* samples, float* curve, float bandwidth, int n) {
  const float x = static_cast<float>(INDEX) / THREADS;
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    const float u = (x - samples[j]) / bandwidth;
    sum += expf(-0.5F * u * u);
  }
  curve[INDEX] = sum / (n * bandwidth * 2.5066283F);
}

__global__ void candles_from_ticks(const float* prices, float4* candles, int ticks, int n) {
  const int i = INDEX, first = i * ticks;
  if (i >= n) return;
  float high = prices[first], low = high;
  for (int k = 1; k < ticks; ++k) {
    high = fmaxf(high, prices[first + k]);
    low = fminf(low, prices[first + k]);
  }
  candles[i] = make_float4(prices[first], high, low, prices[first + ticks - 1]);
}

__global__ void geofence_points(const float2* points, const float2* fence, bool* out, int corners) {
  const float2 p = points[INDEX];
  bool inside = false;
  for (int k = 0, j = corners - 1; k < corners; j = k++) {
    const float2 a = fence[k], b = fence[j];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y))
      inside = !inside;
  }
  out[INDEX] = inside;
}

__global__ void drought_longest(const float* rain, int* longest, int stations, int days) {
  const int s = INDEX;
  if (s >= stations) return;
  int run = 0, best = 0;
  for (int d = 0; d < days; ++d) {
    run = rain[d * stations + s] < 0.7F ? run + 1 : 0;
    best = max(best, run);
  }
  longest[s] = best;
}

static int blocks(int n, int size) { return (n + size - 1) / size; }

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20, kStaff = 1200000, kText = 4000000;
  unsigned state = 2463;
  const auto below = [&](int limit) {
    state = state * 1664525 + 1013904223;
    return static_cast<int>((state >> 8) % limit);
  };
  int id = 0;
  auto* ids = Bench::upload<int>(1500, [&] { return id += 2; });
  auto* orders = Bench::upload<int>(40000, [&] { return 2 + 2 * below(1600); });
  auto* stores = Bench::upload<int>(1500000, [&] { return below(1 + below(kStores)); });
  auto* text = Bench::upload<char>(
      kText + 16, [&] { return "eeettaaooinnsshrdlcum    ,\n0123456789"[below(37)]; });
  const float *a = bench.in, *b = a + 4 * kM, *c = a + 8 * kM;
  const double* d = bench.doubles;
  const auto* pairs = reinterpret_cast<const float2*>(a);
  const auto* bytes = reinterpret_cast<const Byte*>(bench.random);
  const auto* rgba = reinterpret_cast<const uchar4*>(bench.random);
  const auto* pcm = reinterpret_cast<const short*>(bench.random);
  float *out = bench.out, *sums = out + 12 * kM;
  auto* pixels = bench.out_as<Byte>();
  auto* ints = bench.out_as<int>();
  auto* counts = bench.out_as<unsigned>() + 15 * kM;
  auto* means = bench.out_as<double>() + 7 * kM + kM / 4;
  const dim3 square(16, 16), wide(32, 8), cell(8, 8);

  RUN(chromakey_channels, dim3(120, 68), square, bytes, bytes + 4 * kPixels, pixels);
  RUN(chromakey_uchar4, kPixels / 256, 256, rgba, rgba + kPixels, bench.out_as<uchar4>());
  RUN(motion_atomic_each, kPixels / 256, 256, bytes, bytes + kPixels, counts, kPixels);
  RUN(motion_shared_counter, kPixels / 256, 256, bytes, bytes + kPixels, counts, kPixels);
  RUN(motion_striding, 256, 256, bytes, bytes + kPixels, counts, kPixels);
  RUN(defocus_direct, dim3(80, 45), square, a, out, 1280, 720, 3);
  RUN(defocus_tiled, dim3(80, 45), square, a, out, 1280, 720);
  RUN(pixelate_per_pixel, dim3(64, 48), square, bytes, pixels, 1024, 8);
  RUN(pixelate_thread_per_cell, dim3(8, 6), square, bytes, pixels, 1024, 8);
  RUN(pixelate_block_per_cell, dim3(128, 96), cell, bytes, pixels, 1024);
  RUN(hues_global, 3600, 256, bytes, counts, 1280 * 720);
  RUN(hues_shared, 264, 512, bytes, counts, 1280 * 720);
  RUN(sepia_tone, dim3(64, 48), dim3(32, 32), reinterpret_cast<const uchar3*>(bytes),
      bench.out_as<uchar3>(), 2048, 1536);
  RUN(nv12_to_rgb, dim3(60, 135), wide, bytes, pixels);
  RUN(background_update, blocks(2560 * 1440, 512), 512, bytes, out + 8 * kM, pixels, 0.05F,
      2560 * 1440);
  RUN(watermark_corner, dim3(32, 16), square, rgba, pixels, 512, 1390, 800);
  RUN(crop_clip, dim3(44, 44, 8), square, a, out, 700, 610, 190);
  RUN(thumbnail_average, dim3(30, 23), square, bytes, pixels, 480, 360, 5);
  RUN(sharpen_colour, dim3(120, 68), square, bytes, pixels, kWidth, kHeight);
  RUN(binarise_scan, blocks(2480 * 3508, 1024), 1024, bytes, pixels, 140, 2480 * 3508);
  RUN(macroblock_search, dim3(40, 30), dim3(9, 9), bytes, bytes + kPixels, counts + 4096);
  RUN(palette_nearest, 640 * 480 / 128, 128, rgba, rgba + kM, pixels, 64);
  RUN(deinterlace_lines, 2160, 256, a, out, 3840, 2160);
  RUN(startrail_maximum, 1875, 256, a, out, 800 * 600, 32);

  RUN(loudness_threads, blocks(7750, 128), 128, a, out, 7750, 1024);
  RUN(loudness_warps, blocks(7750, 8), 256, a, out, 7750, 1024);
  RUN(reverb_in_memory, blocks(220500, 256), 256, a, b, out, 220500);
  RUN(reverb_shared, blocks(220500, kEchoTaps), kEchoTaps, a, b, out, 220500);
  RUN(pcm_to_float, blocks(7938000, 256), 256, pcm, out, 7938000);
  RUN(fade_in_place, blocks(5292000, 1024), 1024, out, 88200, 5292000);
  RUN(mixdown_tracks, 512, 256, a, pairs + 7 * kM, bench.out_as<float2>(), 12, 960000);
  RUN(resample_linear, 11250, 256, a, out, 44100.0 / 48000, 2880000);
  RUN(goertzel_tones, 1500, 64, a, out, 400);
  RUN(compressor_clips, 8, 64, a, out, 2000);
  RUN(crossings_per_frame, blocks(1323000, 512), 512, pcm, counts, 1024, 1323000);
  RUN(flanger_effect, blocks(2646000, 128), 128, a, out, 0.25F, 2646000);
  RUN(mulaw_encode, 1024, 256, a, pixels, 4800000);
  RUN_SHARED(lag_scores, 800, 256, 256 * sizeof(float), a, b, out, 32000);
  RUN(despike_median, blocks(360000, 256), 256, a, out, 360000);

  // Both layouts hold the same staff.
  std::vector<float> columns(3 * kStaff);
  for (float& value : columns) value = static_cast<float>(20 + below(30));
  int row = 0, field = 0;
  auto* staff = Bench::upload<Employee>(kStaff, [&] {
    const int i = row++;
    return Employee{i, i % 40, columns[i], columns[kStaff + i], columns[2 * kStaff + i], {}};
  });
  auto* hours = Bench::upload<float>(columns.size(), [&] { return columns[field++]; });
  RUN(payroll_records, blocks(kStaff, 256), 256, staff, out, kStaff);
  RUN(payroll_columns, blocks(kStaff, 256), 256, hours, hours + kStaff, hours + 2 * kStaff, out,
      kStaff);
  RUN(takings_global, blocks(1500000, 256), 256, stores, a, sums, 1500000);
  RUN(takings_shared, 528, 256, stores, a, sums, 1500000);
  RUN(overdue_append, blocks(3000000, 256), 256, a, b, counts, ints, 3000000);
  RUN(overdue_block_queue, blocks(3000000, 512), 512, a, b, counts, ints, 3000000);
  RUN(join_linear, blocks(40000, 128), 128, orders, ids, ints, 1500, 40000);
  RUN(join_bisecting, blocks(40000, 128), 128, orders, ids, ints, 1500, 40000);
  RUN(trendline_atomics, blocks(150000, 256), 256, a, b, sums, 150000);
  RUN(trendline_tree, blocks(150000, 256), 256, a, b, sums, 150000);
  RUN(trendline_shuffles, 64, 256, a, b, sums, 150000);
  RUN(keyword_positions, blocks(kText, 256), 256, text, text + 1000, 5, counts, kText);
  RUN(keyword_chunks, 128, 256, text, text + 1000, 5, counts, kText);
  RUN(sensors_thread_per_column, 1, kSensors, d, means, 17520);
  RUN(sensors_block_per_column, kSensors, 256, d, means, 17520);
  RUN(sensors_strips, 365, kSensors, d, means, 17520);
  RUN(outliers_flagged, 12500, 256, d, d + 4 * kM, d + 5 * kM, bench.out_as<bool>(), 20, 3200000);
  RUN(gaps_filled, blocks(5000000, 256), 256, a, out, 0.1F, 5000000);
  RUN(newlines_counted, blocks(kText, 512), 512, text, counts, kText);
  RUN(parse_fields, blocks(440000, 128), 128, text, ints, 9, 440000);
  RUN(duplicates_marked, blocks(10000, 256), 256, orders, ints, 10000);
  RUN(weekly_heatmap, 320, 256, bench.random, counts, 1000000);
  RUN(density_estimate, 16, 128, a, out, 0.02F, 5000);
  RUN(candles_from_ticks, blocks(100000, 256), 256, a, bench.out_as<float4>(), 60, 100000);
  RUN(geofence_points, 2000, 256, reinterpret_cast<const float2*>(c), pairs, bench.out_as<bool>(),
      24);
  RUN(drought_longest, blocks(3000, 64), 64, a, ints, 3000, 3652);

  const int status = bench.finish();
  cudaFree(ids);
  cudaFree(orders);
  cudaFree(stores);
  cudaFree(text);
  cudaFree(staff);
  cudaFree(hours);
  return status;
}
