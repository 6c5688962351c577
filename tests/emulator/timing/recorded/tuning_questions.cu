// Kernels from learners' forum questions. Those that share a first word do one job.
#include "bench.h"

// Neighbouring threads on neighbouring elements, a slice each, or four at a time?
__global__ void fahrenheit_grid_stride(const float* celsius, float* out, int n) {
  for (int i = INDEX; i < n; i += THREADS) out[i] = celsius[i] * 1.8F + 32;
}
__global__ void fahrenheit_slices(const float* celsius, float* out, int n) {
  const int each = (n + THREADS - 1) / THREADS, first = INDEX * each;
  for (int i = first; i < min(first + each, n); i++) out[i] = celsius[i] * 1.8F + 32;
}
__global__ void fahrenheit_float4(const float4* celsius, float4* out, int quads) {
  const int i = INDEX;
  if (i >= quads) return;
  const float4 c = celsius[i];
  out[i] = {c.x * 1.8F + 32, c.y * 1.8F + 32, c.z * 1.8F + 32, c.w * 1.8F + 32};
}

// Dropping a header: should the reads or the writes be misaligned?
__global__ void trim_offset_reads(const float* in, float* out, int n, int header) {
  const int i = INDEX;
  if (i + header < n) out[i] = in[i + header];
}
__global__ void trim_offset_writes(const float* in, float* out, int n, int header) {
  const int i = INDEX;
  if (i >= header && i < n) out[i - header] = in[i];
}

// Splitting interleaved sound into its two channels.
__global__ void stereo_by_sample(const short* in, short* left, short* right, int frames) {
  const int i = INDEX;
  if (i >= 2 * frames) return;
  if (i % 2 == 0) {
    left[i / 2] = in[i];
  } else {
    right[i / 2] = in[i];
  }
}
__global__ void stereo_by_frame(const short* in, short* left, short* right, int frames) {
  const int i = INDEX;
  if (i >= frames) return;
  left[i] = in[2 * i];
  right[i] = in[2 * i + 1];
}
__global__ void stereo_channel_in_y(const short* in, short* out, int frames) {
  const int i = INDEX, channel = blockIdx.y;
  if (i < frames) out[channel * frames + i] = in[2 * i + channel];
}

// An array of structs or a struct of arrays?
struct Particle {
  float x, y, z, vx, vy, vz, mass;
};
struct Particles {
  float *x, *y, *z, *vx, *vy, *vz;
};
__global__ void advance_structs(Particle* p, float dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  p[i].x += p[i].vx * dt;
  p[i].y += p[i].vy * dt;
  p[i].z += p[i].vz * dt;
}
__global__ void advance_arrays(Particles p, float dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  p.x[i] += p.vx[i] * dt;
  p.y[i] += p.vy[i] * dt;
  p.z[i] += p.vz[i] * dt;
}
__global__ void advance_float4s(float4* position, const float4* velocity, float dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float4 p = position[i], v = velocity[i];
  position[i] = {p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt, p.w};
}

// How large should a block be, and is one byte a thread too little?
__device__ unsigned char brighter(unsigned char pixel, int by) { return min(pixel + by, 255); }
__global__ void brighten_blocks_of_32(const unsigned char* in, unsigned char* out, int by, int n) {
  if (const int i = INDEX; i < n) out[i] = brighter(in[i], by);
}
__global__ void brighten_blocks_of_1000(const unsigned char* in, unsigned char* out, int by,
                                        int n) {
  if (const int i = INDEX; i < n) out[i] = brighter(in[i], by);
}
__global__ void brighten_uchar4(const uchar4* in, uchar4* out, int by, int quads) {
  const int i = INDEX;
  if (i >= quads) return;
  const uchar4 p = in[i];
  out[i] = {brighter(p.x, by), brighter(p.y, by), brighter(p.z, by), brighter(p.w, by)};
}

// Does it matter which index is the row?
__device__ void darken_corner(const float* in, float* out, int x, int y, int w, int h) {
  if (x >= w || y >= h) return;
  const float dx = x - 0.5F * w, dy = y - 0.5F * h;
  out[y * w + x] = in[y * w + x] * (1 - 4e-7F * (dx * dx + dy * dy));
}
__global__ void vignette_x_is_column(const float* in, float* out, int w, int h) {
  darken_corner(in, out, INDEX, ROW, w, h);
}
__global__ void vignette_x_is_row(const float* in, float* out, int w, int h) {
  darken_corner(in, out, ROW, INDEX, w, h);
}
__global__ void vignette_thread_per_row(const float* in, float* out, int w, int h) {
  for (int x = 0; x < w; x++) darken_corner(in, out, x, INDEX, w, h);
}

// What do doubles cost, asked for or by a forgotten suffix?
__global__ void mortgage_floats(const float* loan, const float* rate, float* out, int months,
                                int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float r = (0.01F + 0.07F * rate[i]) / 12;
  out[i] = loan[i] * r / (1 - powf(1 + r, -months));
}
__global__ void mortgage_doubles(const float* loan, const float* rate, float* out, int months,
                                 int n) {
  const int i = INDEX;
  if (i >= n) return;
  const double r = (0.01 + 0.07 * rate[i]) / 12;
  out[i] = loan[i] * r / (1 - pow(1 + r, static_cast<double>(-months)));
}
__global__ void savings_float_literals(const float* deposit, float* out, int months) {
  float total = 0;
  for (int m = 0; m < months; m++) total = total * 1.003F + deposit[INDEX];
  out[INDEX] = total;
}
__global__ void savings_double_literals(const float* deposit, float* out, int months) {
  float total = 0;
  for (int m = 0; m < months; m++) total = total * 1.003 + deposit[INDEX];
  out[INDEX] = total;
}

// Is fast maths worth it?
__global__ void organ_sinf(const float* volume, float* out, float step, int harmonics) {
  float sum = 0;
  for (int k = 1; k <= harmonics; k++) sum += volume[k] * sinf(step * INDEX * k);
  out[INDEX] = sum;
}
__global__ void organ_intrinsic(const float* volume, float* out, float step, int harmonics) {
  float sum = 0;
  for (int k = 1; k <= harmonics; k++) sum += volume[k] * __sinf(step * INDEX * k);
  out[INDEX] = sum;
}
__global__ void organ_double_sin(const float* volume, float* out, double step, int harmonics) {
  double sum = 0;
  for (int k = 1; k <= harmonics; k++) sum += volume[k] * sin(step * INDEX * k);
  out[INDEX] = sum;
}
__global__ void normals_divided(const float3* in, float3* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float3 v = in[i];
  const float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
  out[i] = {v.x / length, v.y / length, v.z / length};
}
__global__ void normals_rsqrt(const float3* in, float3* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float3 v = in[i];
  const float inverse = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
  out[i] = {v.x * inverse, v.y * inverse, v.z * inverse};
}

// How slow is integer division?
template <class Integer>
__device__ bool reads_both_ways(Integer number, Integer base) {
  Integer reversed = 0;
  for (Integer rest = number; rest > 0; rest /= base) reversed = reversed * base + rest % base;
  return reversed == number;
}
__global__ void palindrome_base_argument(bool* out, int first, int base) {
  out[INDEX] = reads_both_ways<int>(first + INDEX, base);
}
__global__ void palindrome_base_ten(bool* out, int first) {
  out[INDEX] = reads_both_ways<int>(first + INDEX, 10);
}
__global__ void palindrome_long_long(bool* out, long long first, long long base) {
  out[INDEX] = reads_both_ways<long long>(first + INDEX, base);
}

// Should each warp be given one kind of work?
__device__ float ease(int kind, float t) {
  switch (kind) {
    case 0:
      return t * t * (3 - 2 * t);
    case 1:
      return 0.5F - 0.5F * cosf(3.14159265F * t);
    case 2:
      return 1 - expf(-7 * t);
    default:
      return sqrtf(t * (2 - t));
  }
}
__device__ void animate(const float* start, float* out, int sprite, int sprites, int frames) {
  const float from = start[sprite];
  for (int f = 0; f < frames; f++) {
    out[f * sprites + sprite] = from + ease(sprite % 4, (f + from) / frames);
  }
}
__global__ void easing_mixed_warps(const float* start, float* out, int frames) {
  animate(start, out, INDEX, THREADS, frames);
}
__global__ void easing_uniform_warps(const float* start, float* out, int frames) {
  const int sprite = blockIdx.x * 128 + threadIdx.x % 32 * 4 + threadIdx.x / 32;
  animate(start, out, sprite, THREADS, frames);
}

// Does shared memory help, and why the extra column?
__device__ float worst_fall(const float* prices) {
  float peak = 0, worst = 0;
  for (int day = 0; day < 32; day++) {
    peak = fmaxf(peak, prices[day]);
    worst = fmaxf(worst, peak - prices[day]);
  }
  return worst;
}
template <int kPitch>
__device__ void worst_fall_staged(const float* prices, float* out) {
  __shared__ float tile[128][kPitch];
  for (int i = threadIdx.x; i < 128 * 32; i += 128) {
    tile[i / 32][i % 32] = prices[blockIdx.x * 128 * 32 + i];
  }
  __syncthreads();
  out[INDEX] = worst_fall(tile[threadIdx.x]);
}
__global__ void drawdown_global(const float* prices, float* out) {
  out[INDEX] = worst_fall(prices + 32 * INDEX);
}
__global__ void drawdown_shared(const float* prices, float* out) {
  worst_fall_staged<32>(prices, out);
}
__global__ void drawdown_padded(const float* prices, float* out) {
  worst_fall_staged<33>(prices, out);
}
__global__ void peaks_direct(const float* in, bool* out, int n) {
  const int i = INDEX;
  if (i > 0 && i < n - 1) out[i] = in[i] > in[i - 1] && in[i] > in[i + 1];
}
__global__ void peaks_with_halo(const float* in, bool* out, int n) {
  __shared__ float tile[258];
  const int i = INDEX, t = threadIdx.x + 1;
  tile[t] = i < n ? in[i] : 0;
  if (t == 1) tile[0] = i > 0 ? in[i - 1] : 0;
  if (t == 256) tile[257] = i + 1 < n ? in[i + 1] : 0;
  __syncthreads();
  if (i > 0 && i < n - 1) out[i] = tile[t] > tile[t - 1] && tile[t] > tile[t + 1];
}

// Where should a small table live?
__constant__ float response[256];
__constant__ float3 towers[96];
__global__ void calibrate_constant(const unsigned char* raw, float* out, int n) {
  for (int i = INDEX; i < n; i += THREADS) out[i] = response[raw[i]];
}
__global__ void calibrate_global(const unsigned char* raw, const float* table, float* out, int n) {
  for (int i = INDEX; i < n; i += THREADS) out[i] = table[raw[i]];
}
__global__ void calibrate_shared(const unsigned char* raw, const float* table, float* out, int n) {
  __shared__ float near[256];
  near[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  for (int i = INDEX; i < n; i += THREADS) out[i] = near[raw[i]];
}
__device__ int in_reach(float2 phone, float3 tower) {
  const float dx = phone.x - tower.x, dy = phone.y - tower.y;
  return dx * dx + dy * dy < 0.05F * tower.z;
}
__global__ void coverage_constant(const float2* phones, int* out, int count) {
  const float2 phone = phones[INDEX];
  int heard = 0;
  for (int k = 0; k < count; k++) heard += in_reach(phone, towers[k]);
  out[INDEX] = heard;
}
__global__ void coverage_global(const float2* phones, const float3* masts, int* out, int count) {
  const float2 phone = phones[INDEX];
  int heard = 0;
  for (int k = 0; k < count; k++) heard += in_reach(phone, masts[k]);
  out[INDEX] = heard;
}

// A local array of counters, or a column of shared memory?
__global__ void commonest_local(const unsigned char* answers, int* out, int questions) {
  int counts[20] = {};
  for (int q = 0; q < questions; q++) counts[answers[q * THREADS + INDEX] % 20]++;
  int best = 0;
  for (int k = 1; k < 20; k++) best = counts[k] > counts[best] ? k : best;
  out[INDEX] = best;
}
__global__ void commonest_shared(const unsigned char* answers, int* out, int questions) {
  __shared__ int counts[20][128];
  const int t = threadIdx.x;
  for (int k = 0; k < 20; k++) counts[k][t] = 0;
  for (int q = 0; q < questions; q++) counts[answers[q * THREADS + INDEX] % 20][t]++;
  int best = 0;
  for (int k = 1; k < 20; k++) best = counts[k][t] > counts[best][t] ? k : best;
  out[INDEX] = best;
}

// How much does it cost when atomics collide?
constexpr int kParties = 6;
__global__ void votes_one_table(const unsigned* ballots, unsigned* totals, int n) {
  if (const int i = INDEX; i < n) atomicAdd(&totals[ballots[i] % kParties], 1);
}
__global__ void votes_many_tables(const unsigned* ballots, unsigned* totals, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&totals[blockIdx.x % 64 * kParties + ballots[i] % kParties], 1);
}
__global__ void votes_shared_table(const unsigned* ballots, unsigned* totals, int n) {
  __shared__ unsigned here[kParties];
  if (threadIdx.x < kParties) here[threadIdx.x] = 0;
  __syncthreads();
  if (const int i = INDEX; i < n) atomicAdd(&here[ballots[i] % kParties], 1);
  __syncthreads();
  if (threadIdx.x < kParties) atomicAdd(&totals[threadIdx.x], here[threadIdx.x]);
}
__global__ void alarms_atomic(const float* level, unsigned* count, float limit, int n) {
  if (const int i = INDEX; i < n && level[i] > limit) atomicAdd(count, 1);
}
__global__ void alarms_barrier_count(const float* level, unsigned* count, float limit, int n) {
  const int i = INDEX, here = __syncthreads_count(i < n && level[i] > limit);
  if (threadIdx.x == 0) atomicAdd(count, here);
}
__global__ void revenue_floats(const unsigned* sale, const float* price, float* sums, int shops,
                               int n) {
  if (const int i = INDEX; i < n) atomicAdd(&sums[sale[i] % shops], price[i]);
}
__global__ void revenue_doubles(const unsigned* sale, const float* price, double* sums, int shops,
                                int n) {
  if (const int i = INDEX; i < n) atomicAdd(&sums[sale[i] % shops], static_cast<double>(price[i]));
}

// Does unrolling help, or keeping the sum in a variable?
__global__ void parity_rolled(const unsigned* disks, unsigned* out, int count) {
  unsigned parity = 0;
#pragma unroll 1
  for (int d = 0; d < count; d++) parity ^= disks[d * THREADS + INDEX];
  out[INDEX] = parity;
}
__global__ void parity_unrolled(const unsigned* disks, unsigned* out, int count) {
  unsigned parity = 0;
#pragma unroll 8
  for (int d = 0; d < count; d++) parity ^= disks[d * THREADS + INDEX];
  out[INDEX] = parity;
}
__global__ void rainfall_in_memory(const float* rain, float* total, int stations, int days) {
  const int s = INDEX;
  if (s >= stations) return;
  total[s] = 0;
  for (int day = 0; day < days; day++) total[s] += rain[day * stations + s];
}
__global__ void rainfall_in_register(const float* rain, float* total, int stations, int days) {
  const int s = INDEX;
  if (s >= stations) return;
  float sum = 0;
  for (int day = 0; day < days; day++) sum += rain[day * stations + s];
  total[s] = sum;
}

// The largest of each block's readings: many barriers, or one?
__global__ void hottest_barrier_tree(const float* in, float* out) {
  __shared__ float best[256];
  const int t = threadIdx.x;
  best[t] = in[INDEX];
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) best[t] = fmaxf(best[t], best[t + step]);
  }
  if (t == 0) out[blockIdx.x] = best[0];
}
__global__ void hottest_first_thread(const float* in, float* out) {
  __shared__ float values[256];
  values[threadIdx.x] = in[INDEX];
  __syncthreads();
  if (threadIdx.x != 0) return;
  float best = values[0];
  for (int k = 1; k < blockDim.x; k++) best = fmaxf(best, values[k]);
  out[blockIdx.x] = best;
}
__global__ void hottest_shuffles(const float* in, float* out) {
  __shared__ float warps[8];
  float best = in[INDEX];
  for (int step = 16; step > 0; step /= 2) best = fmaxf(best, __shfl_xor_sync(~0U, best, step));
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = best;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int k = 1; k < 8; k++) best = fmaxf(best, warps[k]);
  out[blockIdx.x] = best;
}

// Random reads or random writes?
__global__ void reorder_gather(const double* in, const int* source, double* out, int n) {
  if (const int i = INDEX; i < n) out[i] = in[source[i]];
}
__global__ void reorder_scatter(const double* in, const int* target, double* out, int n) {
  if (const int i = INDEX; i < n) out[target[i]] = in[i];
}

// Why is one GPU thread slower than the CPU?
__global__ void ledger_one_thread(const float* payments, float* balance, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) balance[i] = sum += payments[i] - 0.5F;
}

static int blocks(int items, int each) { return (items + each - 1) / each; }

template <class T>
static T* to_device(const std::vector<T>& values) {
  size_t i = 0;
  return Bench::upload<T>(values.size(), [&] { return values[i++]; });
}

static void run_particles(const Bench& bench) {
  constexpr int kN = 1200000;
  std::vector<Particle> structs(kN);
  std::vector<float> arrays(6 * kN);
  std::vector<float4> quads(2 * kN);
  for (int i = 0; i < kN; i++) {
    const float v = i % 1000 * 0.001F;
    structs[i] = {v, v, v, v, v, v, 1};
    for (int field = 0; field < 6; field++) arrays[field * kN + i] = v;
    quads[i] = quads[kN + i] = {v, v, v, 1};
  }
  Particle* p = to_device(structs);
  float* f = to_device(arrays);
  float4* q = to_device(quads);
  const Particles fields{f, f + kN, f + 2 * kN, f + 3 * kN, f + 4 * kN, f + 5 * kN};
  RUN(advance_structs, blocks(kN, 256), 256, p, 0.01F, kN);
  RUN(advance_arrays, blocks(kN, 256), 256, fields, 0.01F, kN);
  RUN(advance_float4s, blocks(kN, 256), 256, q, q + kN, 0.01F, kN);
  cudaFree(p);
  cudaFree(f);
  cudaFree(q);
}

static void run_reorder(const Bench& bench) {
  constexpr int kN = 1500000;
  std::vector<int> order(kN), inverse(kN);
  unsigned long long state = 1;
  for (int i = 0; i < kN; i++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    order[i] = i;
    std::swap(order[i], order[(state >> 33) % (i + 1)]);
  }
  for (int i = 0; i < kN; i++) inverse[order[i]] = i;
  int *source = to_device(order), *target = to_device(inverse);
  RUN(reorder_gather, blocks(kN, 256), 256, bench.doubles, source, bench.out_as<double>(), kN);
  RUN(reorder_scatter, blocks(kN, 256), 256, bench.doubles, target, bench.out_as<double>(), kN);
  cudaFree(source);
  cudaFree(target);
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1000000, kFrames = 48000 * 60, kPixels = 2560 * 1440;
  const float *a = bench.in, *b = a + (8 << 20);
  const auto* points = reinterpret_cast<const float2*>(b);
  const auto* triples = reinterpret_cast<const float3*>(a);
  const unsigned* random = bench.random;
  const auto* sound = reinterpret_cast<const short*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  float* out = bench.out;
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* shorts = bench.out_as<short>();
  auto* pixels = bench.out_as<unsigned char>();
  auto* flags = bench.out_as<bool>();
  // No kernel's output reaches this far, so the totals kept here start from zero.
  float* sums = out + (15 << 20);
  auto* double_sums = reinterpret_cast<double*>(sums + 8192);
  unsigned* counts = words + (14 << 20);
  float table[3 * 96];
  cudaMemcpy(table, a, sizeof(table), cudaMemcpyDeviceToHost);
  cudaMemcpyToSymbol(response, table, sizeof(response));
  cudaMemcpyToSymbol(towers, table, sizeof(towers));

  RUN(fahrenheit_grid_stride, 512, 256, a, out, 10 * kM);
  RUN(fahrenheit_slices, 512, 256, a, out, 10 * kM);
  RUN(fahrenheit_float4, blocks(10 * kM / 4, 256), 256, reinterpret_cast<const float4*>(a),
      bench.out_as<float4>(), 10 * kM / 4);
  RUN(trim_offset_reads, blocks(6 * kM, 512), 512, a, out, 6 * kM, 11);
  RUN(trim_offset_writes, blocks(6 * kM, 512), 512, a, out, 6 * kM, 11);
  RUN(stereo_by_sample, 2 * kFrames / 256, 256, sound, shorts, shorts + kFrames, kFrames);
  RUN(stereo_by_frame, kFrames / 256, 256, sound, shorts, shorts + kFrames, kFrames);
  RUN(stereo_channel_in_y, dim3(kFrames / 512, 2), 512, sound, shorts, kFrames);
  run_particles(bench);
  RUN(brighten_blocks_of_32, kPixels / 32, 32, bytes, pixels, 40, kPixels);
  RUN(brighten_blocks_of_1000, blocks(kPixels, 1000), 1000, bytes, pixels, 40, kPixels);
  RUN(brighten_uchar4, kPixels / 4 / 128, 128, reinterpret_cast<const uchar4*>(bytes),
      bench.out_as<uchar4>(), 40, kPixels / 4);
  RUN(vignette_x_is_column, dim3(80, 45), dim3(32, 32), a, out, 2560, 1440);
  RUN(vignette_x_is_row, dim3(45, 80), dim3(32, 32), a, out, 2560, 1440);
  RUN(vignette_thread_per_row, blocks(1440, 64), 64, a, out, 2560, 1440);
  RUN(mortgage_floats, blocks(3 * kM / 2, 256), 256, a, b, out, 300, 3 * kM / 2);
  RUN(mortgage_doubles, blocks(3 * kM / 2, 256), 256, a, b, out, 300, 3 * kM / 2);
  RUN(savings_float_literals, 2000, 256, a, out, 480);
  RUN(savings_double_literals, 2000, 256, a, out, 480);
  RUN(organ_sinf, 3750, 128, a, out, 0.0072F, 24);
  RUN(organ_intrinsic, 3750, 128, a, out, 0.0072F, 24);
  RUN(organ_double_sin, 3750, 128, a, out, 0.0072, 24);
  RUN(normals_divided, blocks(2500000, 192), 192, triples, bench.out_as<float3>(), 2500000);
  RUN(normals_rsqrt, blocks(2500000, 192), 192, triples, bench.out_as<float3>(), 2500000);
  RUN(palindrome_base_argument, 3000, 512, flags, 10 * kM, 10);
  RUN(palindrome_base_ten, 3000, 512, flags, 10 * kM);
  RUN(palindrome_long_long, 3000, 512, flags, 10 * kM, 10);
  RUN(easing_mixed_warps, 800, 128, a, out, 30);
  RUN(easing_uniform_warps, 800, 128, a, out, 30);
  RUN(drawdown_global, 1400, 128, a, out);
  RUN(drawdown_shared, 1400, 128, a, out);
  RUN(drawdown_padded, 1400, 128, a, out);
  RUN(peaks_direct, blocks(4 * kM, 256), 256, a, flags, 4 * kM);
  RUN(peaks_with_halo, blocks(4 * kM, 256), 256, a, flags, 4 * kM);
  RUN(calibrate_constant, 1056, 256, bytes, out, 5 * kM);
  RUN(calibrate_global, 1056, 256, bytes, a, out, 5 * kM);
  RUN(calibrate_shared, 1056, 256, bytes, a, out, 5 * kM);
  RUN(coverage_constant, 1600, 256, points, ints, 96);
  RUN(coverage_global, 1600, 256, points, triples, ints, 96);
  RUN(commonest_local, 1000, 128, bytes, ints, 50);
  RUN(commonest_shared, 1000, 128, bytes, ints, 50);
  RUN(votes_one_table, blocks(2 * kM, 256), 256, random, counts, 2 * kM);
  RUN(votes_many_tables, blocks(2 * kM, 256), 256, random, counts, 2 * kM);
  RUN(votes_shared_table, blocks(2 * kM, 256), 256, random, counts, 2 * kM);
  RUN(alarms_atomic, blocks(5 * kM, 1024), 1024, a, counts, 0.95F, 5 * kM);
  RUN(alarms_barrier_count, blocks(5 * kM, 1024), 1024, a, counts, 0.95F, 5 * kM);
  RUN(revenue_floats, blocks(kM, 128), 128, random, a, sums, 2500, kM);
  RUN(revenue_doubles, blocks(kM, 128), 128, random, a, double_sums, 2500, kM);
  RUN(parity_rolled, 128, 256, random, words, 120);
  RUN(parity_unrolled, 128, 256, random, words, 120);
  RUN(rainfall_in_memory, blocks(20000, 128), 128, a, out, 20000, 365);
  RUN(rainfall_in_register, blocks(20000, 128), 128, a, out, 20000, 365);
  RUN(hottest_barrier_tree, 10000, 256, a, out);
  RUN(hottest_first_thread, 10000, 256, a, out);
  RUN(hottest_shuffles, 10000, 256, a, out);
  run_reorder(bench);
  RUN(ledger_one_thread, 1, 1, a, out, 5000);
  return bench.finish();
}
