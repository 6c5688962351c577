// Kernels like those in learners' "which is faster, and why?" questions, whose times played no part
// in making the model.
// Those that share a first word do one job.
#include "bench.h"

// Layouts, strides and offsets.

struct Employee {
  int id, department;
  float hours, rate, bonus, pension;
  int age, grade;
};

__device__ float weekly_pay(float hours, float rate, float bonus) {
  return rate * (hours + 0.5F * fmaxf(hours - 40, 0)) + bonus;
}

__global__ void payroll_structs(const Employee* staff, float* pay, int n) {
  const int i = INDEX;
  if (i < n) pay[i] = weekly_pay(staff[i].hours, staff[i].rate, staff[i].bonus);
}

__global__ void payroll_arrays(const float* hours, const float* rate, const float* bonus,
                               float* pay, int n) {
  const int i = INDEX;
  if (i < n) pay[i] = weekly_pay(hours[i], rate[i], bonus[i]);
}

__global__ void volts_channel_loop(const short* samples, float* volts, int frames, int channels) {
  const int frame = INDEX;
  if (frame >= frames) return;
  for (int c = 0; c < channels; ++c) {
    volts[frame * channels + c] = samples[frame * channels + c] * (5.0F / 32768);
  }
}

__global__ void volts_flat(const short* samples, float* volts, int n) {
  const int i = INDEX;
  if (i < n) volts[i] = samples[i] * (5.0F / 32768);
}

__global__ void crop_packed(const float* image, float* part, int stride, int left, int width) {
  const int x = INDEX, y = ROW;
  if (x < width) part[y * width + x] = image[y * stride + left + x];
}

__global__ void crop_pitched(const float* image, float* part, int stride, int left, int width,
                             size_t pitch) {
  const int x = INDEX, y = ROW;
  auto* row = reinterpret_cast<float*>(reinterpret_cast<char*>(part) + y * pitch);
  if (x < width) row[x] = image[y * stride + left + x];
}

// Block and grid sizes.

__device__ void fade_sample(const float* a, const float* b, float* mix, int i, float step) {
  const float t = i * step;
  mix[i] = (1 - t) * a[i] + t * b[i];
}

__global__ void crossfade_blocks_of_64(const float* a, const float* b, float* mix, float step,
                                       int n) {
  const int i = INDEX;
  if (i < n) fade_sample(a, b, mix, i, step);
}

__global__ void crossfade_blocks_of_512(const float* a, const float* b, float* mix, float step,
                                        int n) {
  const int i = INDEX;
  if (i < n) fade_sample(a, b, mix, i, step);
}

__global__ void crossfade_block_per_sm(const float* a, const float* b, float* mix, float step,
                                       int n) {
  for (int i = INDEX; i < n; i += THREADS) fade_sample(a, b, mix, i, step);
}

__device__ void store_slope(const float* height, float* slope, int x, int y, int side) {
  if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
  const int i = y * side + x;
  const float dx = height[i + 1] - height[i - 1], dy = height[i + side] - height[i - side];
  slope[i] = 0.5F * sqrtf(dx * dx + dy * dy);
}

__global__ void slope_32_by_8(const float* height, float* slope, int side) {
  store_slope(height, slope, INDEX, ROW, side);
}

__global__ void slope_8_by_8(const float* height, float* slope, int side) {
  store_slope(height, slope, INDEX, ROW, side);
}

__global__ void slope_swapped_axes(const float* height, float* slope, int side) {
  store_slope(height, slope, ROW, INDEX, side);
}

// One thread doing too much.

__global__ void checksum_thread_per_packet(const unsigned short* data, unsigned* sums, int packets,
                                           int length) {
  const int p = INDEX;
  if (p >= packets) return;
  unsigned sum = 0;
  for (int k = 0; k < length; ++k) sum += data[p * length + k];
  sums[p] = (sum & 0xFFFF) + (sum >> 16);
}

__global__ void checksum_warp_per_packet(const unsigned short* data, unsigned* sums, int packets,
                                         int length) {
  const int p = INDEX / 32, lane = threadIdx.x % 32;
  if (p >= packets) return;
  unsigned sum = 0;
  for (int k = lane; k < length; k += 32) sum += data[p * length + k];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) sums[p] = (sum & 0xFFFF) + (sum >> 16);
}

__global__ void checksum_block_per_packet(const unsigned short* data, unsigned* sums, int length) {
  __shared__ unsigned sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  unsigned mine = 0;
  for (int k = threadIdx.x; k < length; k += blockDim.x) mine += data[blockIdx.x * length + k];
  atomicAdd(&sum, mine);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = (sum & 0xFFFF) + (sum >> 16);
}

__global__ void odometer(const float2* track, float* distance, int n) {
  float total = 0;
  for (int i = 1; i < n; ++i) {
    const float dx = track[i].x - track[i - 1].x, dy = track[i].y - track[i - 1].y;
    total += sqrtf(dx * dx + dy * dy);
  }
  *distance = total;
}

// Float against double, and fast maths.

__global__ void windchill_powf(const float* air, const float* wind, float* felt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float t = -20 * air[i], v = powf(5 + 60 * wind[i], 0.16F);
  felt[i] = 13.12F + 0.6215F * t - 11.37F * v + 0.3965F * t * v;
}

__global__ void windchill_intrinsic(const float* air, const float* wind, float* felt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float t = -20 * air[i], v = __powf(5 + 60 * wind[i], 0.16F);
  felt[i] = 13.12F + 0.6215F * t - 11.37F * v + 0.3965F * t * v;
}

__global__ void windchill_double_pow(const float* air, const float* wind, float* felt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const double t = -20 * air[i], v = pow(5.0 + 60.0 * wind[i], 0.16);
  felt[i] = 13.12 + 0.6215 * t - 11.37 * v + 0.3965 * t * v;
}

template <class Real>
__device__ Real height_fallen(Real mass, int steps) {
  const Real dt = 0.02, gravity = 9.81, drag = 0.24;
  Real speed = 0, height = 0;
  for (int s = 0; s < steps; ++s) {
    speed += dt * (gravity - drag * speed * speed / mass);
    height += dt * speed;
  }
  return height;
}

__global__ void skydiver_floats(const float* build, float* height, int steps) {
  height[INDEX] = height_fallen<float>(50 + 60 * build[INDEX], steps);
}

__global__ void skydiver_doubles(const float* build, double* height, int steps) {
  height[INDEX] = height_fallen<double>(50 + 60 * build[INDEX], steps);
}

__global__ void airspeed_pow(const float3* velocity, float* speed, int n) {
  const int i = INDEX;
  if (i < n) speed[i] = sqrt(pow(velocity[i].x, 2) + pow(velocity[i].y, 2) + pow(velocity[i].z, 2));
}

__global__ void airspeed_multiplied(const float3* velocity, float* speed, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float3 v = velocity[i];
  speed[i] = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
}

__global__ void bearing_and_range(const float* east, const float* north, float2* polar, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float x = east[i] - 0.5F, y = north[i] - 0.5F;
  polar[i] = make_float2(atan2f(x, y) * 180 / 3.14159265F, hypotf(x, y));
}

// Integer division.

template <class Int>
__device__ uchar4 split_time(Int seconds, Int minute, Int day, Int week) {
  const Int minutes = seconds / minute, hours = minutes / minute;
  return make_uchar4(seconds % minute, minutes % minute, hours % day, hours / day % week);
}

__global__ void timestamps_constants(const unsigned* seconds, uchar4* parts, int n) {
  const int i = INDEX;
  if (i < n) parts[i] = split_time<unsigned>(seconds[i], 60, 24, 7);
}

__global__ void timestamps_arguments(const unsigned* seconds, uchar4* parts, int n, int minute,
                                     int day, int week) {
  const int i = INDEX;
  if (i < n) parts[i] = split_time<unsigned>(seconds[i], minute, day, week);
}

__global__ void timestamps_size_t(const unsigned* seconds, uchar4* parts, size_t n, size_t minute,
                                  size_t day, size_t week) {
  const size_t i = INDEX;
  if (i < n) parts[i] = split_time<size_t>(seconds[i], minute, day, week);
}

__global__ void reverb_modulo(const float* ring, float* wet, int size, int echoes, int gap) {
  const int i = INDEX;
  float sum = 0, gain = 1;
  for (int e = 0; e < echoes; ++e, gain *= 0.8F) sum += gain * ring[(i + e * gap) % size];
  wet[i] = sum;
}

__global__ void reverb_mask(const float* ring, float* wet, int size, int echoes, int gap) {
  const int i = INDEX;
  float sum = 0, gain = 1;
  for (int e = 0; e < echoes; ++e, gain *= 0.8F) sum += gain * ring[(i + e * gap) & (size - 1)];
  wet[i] = sum;
}

// Divergence.

__global__ void tax_branches(const float* share, float* tax, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float income = 150000 * share[i];
  if (income < 12000) {
    tax[i] = 0;
  } else if (income < 50000) {
    tax[i] = 0.2F * (income - 12000);
  } else if (income < 100000) {
    tax[i] = 7600 + 0.4F * (income - 50000);
  } else {
    tax[i] = 27600 + 0.45F * (income - 100000);
  }
}

__global__ void tax_branchless(const float* share, float* tax, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float income = 150000 * share[i];
  tax[i] = 0.2F * fmaxf(income - 12000, 0) + 0.2F * fmaxf(income - 50000, 0) +
           0.05F * fmaxf(income - 100000, 0);
}

__device__ int hours_until_flat(float load) {
  int hours = 0;
  for (float charge = 100; charge > 5; ++hours) charge -= load * (0.5F + 0.05F * sqrtf(charge));
  return hours;
}

__global__ void battery_unsorted(const float* load, int* hours, int n) {
  const int i = INDEX;
  if (i < n) hours[i] = hours_until_flat(load[i]);
}

__global__ void battery_sorted(const float* load, int* hours, int n) {
  const int i = INDEX;
  if (i < n) hours[i] = hours_until_flat(load[i]);
}

__global__ void capitalise(const unsigned char* text, unsigned char* result, int n) {
  const int i = INDEX;
  if (i >= n) return;
  unsigned char c = text[i];
  if (c >= 'a' && c <= 'z' && (i == 0 || text[i - 1] == ' ')) c -= 32;
  result[i] = c;
}

// Shared memory and its banks.

constexpr int kDays = 32, kWalkers = 128;

__device__ int longest_rise(const float* days) {
  int best = 0, run = 0;
  for (int d = 1; d < kDays; ++d) {
    run = days[d] > days[d - 1] ? run + 1 : 0;
    best = max(best, run);
  }
  return best;
}

template <int kPitch>
__device__ int longest_rise_staged(const float* steps) {
  __shared__ float tile[kWalkers][kPitch];
  for (int k = threadIdx.x; k < kWalkers * kDays; k += kWalkers) {
    tile[k / kDays][k % kDays] = steps[blockIdx.x * kWalkers * kDays + k];
  }
  __syncthreads();
  return longest_rise(tile[threadIdx.x]);
}

__global__ void streak_global(const float* steps, int* best) {
  best[INDEX] = longest_rise(steps + INDEX * kDays);
}

__global__ void streak_shared(const float* steps, int* best) {
  best[INDEX] = longest_rise_staged<kDays>(steps);
}

__global__ void streak_padded(const float* steps, int* best) {
  best[INDEX] = longest_rise_staged<kDays + 1>(steps);
}

// Constant memory.

constexpr int kDepots = 200;
__constant__ unsigned colours[256];
__constant__ float2 depots[kDepots];

__global__ void palette_constant(const unsigned char* image, unsigned* rgba, int n) {
  const int i = INDEX;
  if (i < n) rgba[i] = colours[image[i]];
}

__global__ void palette_global(const unsigned char* image, const unsigned* table, unsigned* rgba,
                               int n) {
  const int i = INDEX;
  if (i < n) rgba[i] = table[image[i]];
}

__global__ void palette_shared(const unsigned char* image, const unsigned* table, unsigned* rgba,
                               int n) {
  __shared__ unsigned copy[256];
  copy[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  const int i = INDEX;
  if (i < n) rgba[i] = copy[image[i]];
}

__device__ float taxi_distance(float2 home, const float2* places, int count) {
  float best = 1e30F;
  for (int k = 0; k < count; ++k) {
    best = fminf(best, fabsf(home.x - places[k].x) + fabsf(home.y - places[k].y));
  }
  return best;
}

__global__ void delivery_constant(const float2* homes, float* distance, int count) {
  distance[INDEX] = taxi_distance(homes[INDEX], depots, count);
}

__global__ void delivery_global(const float2* homes, const float2* places, float* distance,
                                int count) {
  distance[INDEX] = taxi_distance(homes[INDEX], places, count);
}

// Local arrays.

__device__ int roll(unsigned& state) {
  state = state * 1664525 + 1013904223;
  return (state >> 16) % 6;
}

__global__ void dice_indexed(const unsigned* seeds, int* counts, int rolls) {
  unsigned state = seeds[INDEX];
  int seen[6] = {};
  for (int r = 0; r < rolls; ++r) ++seen[roll(state)];
  for (int face = 0; face < 6; ++face) counts[face * THREADS + INDEX] = seen[face];
}

__global__ void dice_compared(const unsigned* seeds, int* counts, int rolls) {
  unsigned state = seeds[INDEX];
  int seen[6] = {};
  for (int r = 0; r < rolls; ++r) {
    const int shown = roll(state);
#pragma unroll
    for (int face = 0; face < 6; ++face) seen[face] += shown == face;
  }
  for (int face = 0; face < 6; ++face) counts[face * THREADS + INDEX] = seen[face];
}

__global__ void poker_hands(const unsigned* seeds, int* pairs) {
  unsigned state = seeds[INDEX];
  int deck[52];
  for (int k = 0; k < 52; ++k) deck[k] = k;
  for (int k = 51; k > 0; --k) {
    state = state * 1664525 + 1013904223;
    const int other = (state >> 16) % (k + 1), card = deck[k];
    deck[k] = deck[other];
    deck[other] = card;
  }
  int found = 0;
  for (int a = 0; a < 5; ++a) {
    for (int b = 0; b < a; ++b) found += deck[a] % 13 == deck[b] % 13;
  }
  pairs[INDEX] = found;
}

// Contended and spread atomics.

constexpr int kGates = 24;

__global__ void turnstiles_adjacent(const unsigned* tickets, unsigned* counts, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&counts[tickets[i] % kGates], 1);
}

__global__ void turnstiles_line_each(const unsigned* tickets, unsigned* counts, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(&counts[tickets[i] % kGates * 32], 1);
}

__global__ void turnstiles_shared(const unsigned* tickets, unsigned* counts, int n) {
  __shared__ unsigned local[kGates];
  if (threadIdx.x < kGates) local[threadIdx.x] = 0;
  __syncthreads();
  const int i = INDEX;
  if (i < n) atomicAdd(&local[tickets[i] % kGates], 1);
  __syncthreads();
  if (threadIdx.x < kGates) atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

constexpr unsigned kListRoom = 1 << 20;

__global__ void restock_global_counter(const float* stock, unsigned* count, int* list, int n) {
  const int i = INDEX;
  if (i < n && stock[i] < 0.15F) list[atomicAdd(count, 1) % kListRoom] = i;
}

__global__ void restock_block_counter(const float* stock, unsigned* count, int* list, int n) {
  __shared__ unsigned found, first;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  const int i = INDEX;
  const bool low = i < n && stock[i] < 0.15F;
  const unsigned place = low ? atomicAdd(&found, 1) : 0;
  __syncthreads();
  if (threadIdx.x == 0) first = atomicAdd(count, found);
  __syncthreads();
  if (low) list[(first + place) % kListRoom] = i;
}

// Unrolling and vector loads.

__global__ void portfolio_rolled(const float* prices, const float* held, float* worth, int stocks,
                                 int days) {
  const int day = INDEX;
  if (day >= days) return;
  float sum = 0;
#pragma unroll 1
  for (int s = 0; s < stocks; ++s) sum += held[s] * prices[s * days + day];
  worth[day] = sum;
}

__global__ void portfolio_unrolled(const float* prices, const float* held, float* worth, int stocks,
                                   int days) {
  const int day = INDEX;
  if (day >= days) return;
  float sum = 0;
#pragma unroll 8
  for (int s = 0; s < stocks; ++s) sum += held[s] * prices[s * days + day];
  worth[day] = sum;
}

__global__ void raid_bytes(const unsigned char* a, const unsigned char* b, unsigned char* parity,
                           int n) {
  const int i = INDEX;
  if (i < n) parity[i] = a[i] ^ b[i];
}

__global__ void raid_words(const unsigned* a, const unsigned* b, unsigned* parity, int n) {
  const int i = INDEX;
  if (i < n) parity[i] = a[i] ^ b[i];
}

__global__ void raid_uint4(const uint4* a, const uint4* b, uint4* parity, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const uint4 p = a[i], q = b[i];
  parity[i] = make_uint4(p.x ^ q.x, p.y ^ q.y, p.z ^ q.z, p.w ^ q.w);
}

// Barriers.

__global__ void rods_two_barriers(const float* start, float* end, int steps) {
  __shared__ float heat[256];
  const int t = threadIdx.x, left = max(t - 1, 0), right = min(t + 1, 255);
  heat[t] = start[INDEX];
  __syncthreads();
  for (int s = 0; s < steps; ++s) {
    const float next = 0.5F * heat[t] + 0.25F * (heat[left] + heat[right]);
    __syncthreads();
    heat[t] = next;
    __syncthreads();
  }
  end[INDEX] = heat[t];
}

__global__ void rods_two_buffers(const float* start, float* end, int steps) {
  __shared__ float heat[2][256];
  const int t = threadIdx.x, left = max(t - 1, 0), right = min(t + 1, 255);
  heat[0][t] = start[INDEX];
  __syncthreads();
  for (int s = 0; s < steps; ++s) {
    const float* old = heat[s % 2];
    heat[1 - s % 2][t] = 0.5F * old[t] + 0.25F * (old[left] + old[right]);
    __syncthreads();
  }
  end[INDEX] = heat[steps % 2][t];
}

__global__ void wattage_interleaved_tree(const float* volts, const float* amps, float* total,
                                         int n) {
  __shared__ float part[512];
  const int i = INDEX, t = threadIdx.x;
  part[t] = i < n ? volts[i] * amps[i] : 0;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    const int k = 2 * step * t;
    if (k < blockDim.x) part[k] += part[k + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, part[0]);
}

__global__ void wattage_halving_tree(const float* volts, const float* amps, float* total, int n) {
  __shared__ float part[512];
  const int i = INDEX, t = threadIdx.x;
  part[t] = i < n ? volts[i] * amps[i] : 0;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, part[0]);
}

__global__ void wattage_no_barriers(const float* volts, const float* amps, float* total, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += volts[i] * amps[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// Gathers and scatters.

__global__ void invoice_unsorted(const int2* orders, const double* price, double* cost, int n) {
  const int i = INDEX;
  if (i < n) cost[i] = price[orders[i].x] * orders[i].y;
}

__global__ void invoice_sorted(const int2* orders, const double* price, double* cost, int n) {
  const int i = INDEX;
  if (i < n) cost[i] = price[orders[i].x] * orders[i].y;
}

__global__ void renumber_gather(const float3* mesh, const int* source, float3* result, int n) {
  const int i = INDEX;
  if (i < n) result[i] = mesh[source[i]];
}

__global__ void renumber_scatter(const float3* mesh, const int* target, float3* result, int n) {
  const int i = INDEX;
  if (i < n) result[target[i]] = mesh[i];
}

__global__ void thumbnail(const uchar4* photo, uchar4* small, int width, int factor) {
  const int x = INDEX, y = ROW;
  small[y * (width / factor) + x] = photo[y * factor * width + x * factor];
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20;
  std::vector<void*> owned;
  const auto to_device = [&](const auto& values) {
    size_t i = 0;
    auto* device = Bench::upload<typename std::decay_t<decltype(values)>::value_type>(
        values.size(), [&] { return values[i++]; });
    owned.push_back(device);
    return device;
  };
  unsigned state = 2024;
  const auto below = [&](int limit) {
    state = state * 1664525 + 1013904223;
    return static_cast<int>((state >> 8) % limit);
  };
  const auto blocks = [](int n, int size) { return (n + size - 1) / size; };
  const float *a = bench.in, *b = a + 8 * kM;
  const auto* points = reinterpret_cast<const float2*>(a);
  const auto* vectors = reinterpret_cast<const float3*>(a);
  const unsigned *random = bench.random, *second = random + 2 * kM;
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto* shorts = reinterpret_cast<const short*>(random);
  const auto* packets = reinterpret_cast<const unsigned short*>(random);
  float *out = bench.out, *total = to_device(std::vector<float>(1));
  unsigned* counters = to_device(std::vector<unsigned>(kGates * 32));
  auto* ints = bench.out_as<int>();
  auto* words = bench.out_as<unsigned>();
  auto* doubles = bench.out_as<double>();
  auto* quads = bench.out_as<uchar4>();

  constexpr int kStaff = 2000000;
  std::vector<Employee> staff(kStaff);
  std::vector<float> hours(kStaff), rate(kStaff), bonus(kStaff);
  for (int i = 0; i < kStaff; ++i) {
    hours[i] = 20 + below(30), rate[i] = 12 + below(40), bonus[i] = below(100);
    staff[i] = {i, i % 50, hours[i], rate[i], bonus[i], 0.05F, 40, 3};
  }
  const Employee* employees = to_device(staff);
  const float *all_hours = to_device(hours), *rates = to_device(rate), *bonuses = to_device(bonus);
  RUN(payroll_structs, blocks(kStaff, 256), 256, employees, out, kStaff);
  RUN(payroll_arrays, blocks(kStaff, 256), 256, all_hours, rates, bonuses, out, kStaff);
  RUN(volts_channel_loop, blocks(400000, 128), 128, shorts, out, 400000, 12);
  RUN(volts_flat, blocks(4800000, 256), 256, shorts, out, 4800000);
  RUN(crop_packed, dim3(79, 225), dim3(32, 8), a, out, 4000, 333, 2501);
  RUN(crop_pitched, dim3(79, 225), dim3(32, 8), a, out, 4000, 333, 2501, 10240);

  constexpr int kSamples = 48000 * 150;
  RUN(crossfade_blocks_of_64, blocks(kSamples, 64), 64, a, b, out, 1.0F / kSamples, kSamples);
  RUN(crossfade_blocks_of_512, blocks(kSamples, 512), 512, a, b, out, 1.0F / kSamples, kSamples);
  RUN(crossfade_block_per_sm, 132, 256, a, b, out, 1.0F / kSamples, kSamples);
  RUN(slope_32_by_8, dim3(57, 226), dim3(32, 8), a, out, 1801);
  RUN(slope_8_by_8, dim3(226, 226), dim3(8, 8), a, out, 1801);
  RUN(slope_swapped_axes, dim3(57, 226), dim3(32, 8), a, out, 1801);

  RUN(checksum_thread_per_packet, blocks(10000, 256), 256, packets, words, 10000, 750);
  RUN(checksum_warp_per_packet, 1250, 256, packets, words, 10000, 750);
  RUN(checksum_block_per_packet, 10000, 128, packets, words, 750);
  RUN(odometer, 1, 1, points, out, 5000);

  RUN(windchill_powf, 8100, 256, a, b, out, 1920 * 1080);
  RUN(windchill_intrinsic, 8100, 256, a, b, out, 1920 * 1080);
  RUN(windchill_double_pow, 8100, 256, a, b, out, 1920 * 1080);
  RUN(skydiver_floats, 400, 128, a, out, 400);
  RUN(skydiver_doubles, 400, 128, a, doubles, 400);
  RUN(airspeed_pow, blocks(1500000, 256), 256, vectors, out, 1500000);
  RUN(airspeed_multiplied, blocks(1500000, 256), 256, vectors, out, 1500000);
  RUN(bearing_and_range, blocks(2500000, 1024), 1024, a, b, bench.out_as<float2>(), 2500000);

  RUN(timestamps_constants, blocks(3000000, 256), 256, random, quads, 3000000);
  RUN(timestamps_arguments, blocks(3000000, 256), 256, random, quads, 3000000, 60, 24, 7);
  RUN(timestamps_size_t, blocks(3000000, 256), 256, random, quads, 3000000, 60, 24, 7);
  RUN(reverb_modulo, 2048, 256, a, out, kM / 2, 24, 2205);
  RUN(reverb_mask, 2048, 256, a, out, kM / 2, 24, 2205);

  RUN(tax_branches, blocks(5000000, 512), 512, a, out, 5000000);
  RUN(tax_branchless, blocks(5000000, 512), 512, a, out, 5000000);
  std::vector<float> load(150000);
  for (float& value : load) value = 0.25F + below(4000) / 1000.0F;
  const float* loads = to_device(load);
  std::sort(load.begin(), load.end());
  const float* sorted_loads = to_device(load);
  RUN(battery_unsorted, blocks(150000, 256), 256, loads, ints, 150000);
  RUN(battery_sorted, blocks(150000, 256), 256, sorted_loads, ints, 150000);
  std::vector<unsigned char> letters(6000000);
  for (unsigned char& c : letters) c = below(6) == 0 ? ' ' : 'a' + below(26);
  const unsigned char* text = to_device(letters);
  RUN(capitalise, blocks(6000000, 256), 256, text, bench.out_as<unsigned char>(), 6000000);

  RUN(streak_global, 1500, kWalkers, a, ints);
  RUN(streak_shared, 1500, kWalkers, a, ints);
  RUN(streak_padded, 1500, kWalkers, a, ints);

  cudaMemcpyToSymbol(colours, second, 256 * sizeof(unsigned), 0, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(depots, b, kDepots * sizeof(float2), 0, cudaMemcpyDeviceToDevice);
  RUN(palette_constant, 14400, 256, bytes, words, 2560 * 1440);
  RUN(palette_global, 14400, 256, bytes, second, words, 2560 * 1440);
  RUN(palette_shared, 14400, 256, bytes, second, words, 2560 * 1440);
  RUN(delivery_constant, 1000, 256, points, out, kDepots);
  RUN(delivery_global, 1000, 256, points, reinterpret_cast<const float2*>(b), out, kDepots);

  RUN(dice_indexed, 512, 256, random, ints, 200);
  RUN(dice_compared, 512, 256, random, ints, 200);
  RUN(poker_hands, 1000, 128, random, ints);

  RUN(turnstiles_adjacent, blocks(800000, 256), 256, random, counters, 800000);
  RUN(turnstiles_line_each, blocks(800000, 256), 256, random, counters, 800000);
  RUN(turnstiles_shared, blocks(800000, 256), 256, random, counters, 800000);
  RUN(restock_global_counter, blocks(3000000, 256), 256, a, counters, ints, 3000000);
  RUN(restock_block_counter, blocks(3000000, 256), 256, a, counters, ints, 3000000);

  RUN(portfolio_rolled, blocks(7500, 128), 128, a, b, out, 500, 7500);
  RUN(portfolio_unrolled, blocks(7500, 128), 128, a, b, out, 500, 7500);
  RUN(raid_bytes, 32768, 256, bytes, bytes + 8 * kM, bench.out_as<unsigned char>(), 8 * kM);
  RUN(raid_words, 8192, 256, random, second, words, 2 * kM);
  RUN(raid_uint4, 2048, 256, reinterpret_cast<const uint4*>(random),
      reinterpret_cast<const uint4*>(second), bench.out_as<uint4>(), kM / 2);

  RUN(rods_two_barriers, 300, 256, a, out, 250);
  RUN(rods_two_buffers, 300, 256, a, out, 250);
  RUN(wattage_interleaved_tree, blocks(2000000, 512), 512, a, b, total, 2000000);
  RUN(wattage_halving_tree, blocks(2000000, 512), 512, a, b, total, 2000000);
  RUN(wattage_no_barriers, 512, 256, a, b, total, 2000000);

  constexpr int kOrders = 2000000, kVertices = 1000000;
  std::vector<int2> order(kOrders);
  for (int2& line : order) line = {below(500000), 1 + below(9)};
  const int2* orders = to_device(order);
  std::sort(order.begin(), order.end(), [](int2 p, int2 q) { return p.x < q.x; });
  const int2* sorted_orders = to_device(order);
  RUN(invoice_unsorted, blocks(kOrders, 256), 256, orders, bench.doubles, doubles, kOrders);
  RUN(invoice_sorted, blocks(kOrders, 256), 256, sorted_orders, bench.doubles, doubles, kOrders);
  std::vector<int> source(kVertices), target(kVertices);
  for (int i = 0; i < kVertices; ++i) source[i] = i;
  for (int i = kVertices - 1; i > 0; --i) std::swap(source[i], source[below(i + 1)]);
  for (int i = 0; i < kVertices; ++i) target[source[i]] = i;
  const int *sources = to_device(source), *targets = to_device(target);
  auto* moved = bench.out_as<float3>();
  RUN(renumber_gather, blocks(kVertices, 128), 128, vectors, sources, moved, kVertices);
  RUN(renumber_scatter, blocks(kVertices, 128), 128, vectors, targets, moved, kVertices);
  RUN(thumbnail, dim3(72, 54), dim3(16, 16), reinterpret_cast<const uchar4*>(a), quads, 4608, 4);

  const int status = bench.finish();
  for (void* device : owned) cudaFree(device);
  return status;
}
