// Kernels from homework, small neural networks and term projects. Those that share a first word do
// one job.
#include "bench.h"

using Byte = unsigned char;
using Wide = unsigned long long;
constexpr float kPi = 3.14159265F;

// In (0, 1].
__device__ float uniform(unsigned& state) {
  state = state * 1664525 + 1013904223;
  return ((state >> 8) + 1) / 16777216.0F;
}
__device__ float square(float x) { return x * x; }
// Called once by a whole block of at most 256 threads, a power of two.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T part[256];
  part[threadIdx.x] = value;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  return part[0];
}
__device__ bool dart_in_ball(unsigned& state) {
  float length = 0;
  for (int k = 0; k < 4; k++) length += square(uniform(state));
  return length < 1;
}
__device__ int shell_of(float3 p, float3 q) {
  return static_cast<int>(100 * sqrtf(square(p.x - q.x) + square(p.y - q.y) + square(p.z - q.z)));
}
__device__ int six_bases(const Byte* dna) {
  int code = 0;
  for (int k = 0; k < 6; k++) code = 4 * code + dna[k] % 4;
  return code;
}
__device__ float basis(int x, int u) { return cosf((2 * x + 1) * u * kPi / 16); }

__global__ void variance_two_passes(const float* in, float* out, int w) {
  float mean = 0, sum = 0;
  for (int k = 0; k < w; k++) mean += in[INDEX * w + k];
  mean /= w;
  for (int k = 0; k < w; k++) sum += square(in[INDEX * w + k] - mean);
  out[INDEX] = sum / w;
}
__global__ void variance_welford(const float* in, float* out, int w) {
  float mean = 0, sum = 0;
  for (int k = 0; k < w; k++) {
    const float x = in[INDEX * w + k], delta = x - mean;
    mean += delta / (k + 1);
    sum += delta * (x - mean);
  }
  out[INDEX] = sum / w;
}
__global__ void crossentropy_threads(const float* z, const unsigned* label, float* loss, int w) {
  float sum = 0;
  for (int k = 0; k < w; k++) sum += expf(z[INDEX * w + k]);
  atomicAdd(loss, logf(sum) - z[INDEX * w + label[INDEX] % w]);
}
__global__ void crossentropy_blocks(const float* z, const unsigned* label, float* loss, int w) {
  const float* row = z + blockIdx.x * w;
  float sum = 0;
  for (int k = threadIdx.x; k < w; k += blockDim.x) sum += expf(row[k]);
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(loss, logf(sum) - row[label[blockIdx.x] % w]);
}
__global__ void degrees_global(const unsigned* ends, unsigned* degree, int n) {
  for (int e = INDEX; e < n; e += THREADS) atomicAdd(&degree[ends[e]], 1);
}
__global__ void degrees_shared(const unsigned* ends, unsigned* degree, int n) {
  __shared__ unsigned mine[4096];
  for (int v = threadIdx.x; v < 4096; v += blockDim.x) mine[v] = 0;
  __syncthreads();
  for (int e = INDEX; e < n; e += THREADS) atomicAdd(&mine[ends[e]], 1);
  __syncthreads();
  for (int v = threadIdx.x; v < 4096; v += blockDim.x) atomicAdd(&degree[v], mine[v]);
}
__global__ void ball_atomic_per_hit(const unsigned* seeds, Wide* hits, int darts) {
  unsigned state = seeds[INDEX];
  for (int k = 0; k < darts; k++) {
    if (dart_in_ball(state)) atomicAdd(hits, 1ULL);
  }
}
__global__ void ball_atomic_per_thread(const unsigned* seeds, Wide* hits, int darts) {
  unsigned state = seeds[INDEX], mine = 0;
  for (int k = 0; k < darts; k++) mine += dart_in_ball(state);
  atomicAdd(hits, static_cast<Wide>(mine));
}
__global__ void radial_global(const float3* p, unsigned* shells, int n) {
  for (int j = INDEX + 1; j < n; j++) atomicAdd(&shells[shell_of(p[INDEX], p[j])], 1);
}
__global__ void radial_shared(const float3* p, unsigned* shells, int n) {
  __shared__ unsigned mine[176];
  for (int k = threadIdx.x; k < 176; k += blockDim.x) mine[k] = 0;
  __syncthreads();
  for (int j = INDEX + 1; j < n; j++) atomicAdd(&mine[shell_of(p[INDEX], p[j])], 1);
  __syncthreads();
  for (int k = threadIdx.x; k < 176; k += blockDim.x) atomicAdd(&shells[k], mine[k]);
}
__global__ void kinetic_atomic_each(const double* mass, const double* v, double* total, int n) {
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(total, mass[i] * v[i] * v[i] / 2);
}
__global__ void kinetic_shared_atomic(const double* mass, const double* v, double* total, int n) {
  __shared__ double mine;
  if (threadIdx.x == 0) mine = 0;
  __syncthreads();
  double sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += mass[i] * v[i] * v[i] / 2;
  atomicAdd(&mine, sum);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, mine);
}
__global__ void kinetic_tree(const double* mass, const double* v, double* total, int n) {
  double sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += mass[i] * v[i] * v[i] / 2;
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
__global__ void compound_along_rows(const float* rate, float* worth, int days) {
  float value = 1;
  for (int k = 0; k < days; k++) worth[INDEX * days + k] = value *= 1 + rate[INDEX * days + k] / 99;
}
__global__ void compound_block_scan(const float* rate, float* worth) {
  extern __shared__ float line[];
  const int t = threadIdx.x;
  line[t] = 1 + rate[INDEX] / 99;
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const float before = t >= step ? line[t - step] : 1;
    __syncthreads();
    line[t] *= before;
  }
  worth[INDEX] = line[t];
}
__global__ void synth_library(const float* gain, float* sound, int tones) {
  float sum = 0;
  for (int k = 1; k <= tones; k++) sum += gain[k] * sinf(k * 0.001F * INDEX);
  sound[INDEX] = sum;
}
__global__ void synth_intrinsic(const float* gain, float* sound, int tones) {
  float sum = 0;
  for (int k = 1; k <= tones; k++) sum += gain[k] * __sinf(k * 0.001F * INDEX);
  sound[INDEX] = sum;
}
__global__ void synth_double(const float* gain, float* sound, int tones) {
  double sum = 0;
  for (int k = 1; k <= tones; k++) sum += gain[k] * sin(k * 0.001 * INDEX);
  sound[INDEX] = static_cast<float>(sum);
}
__global__ void dct_direct(const Byte* in, float* out, int w) {
  const int u = threadIdx.x, v = threadIdx.y;
  float sum = 0;
  for (int y = 0; y < blockDim.y; y++) {
    for (int x = 0; x < blockDim.x; x++)
      sum += in[(ROW - v + y) * w + INDEX - u + x] * basis(x, u) * basis(y, v);
  }
  out[ROW * w + INDEX] = sum;
}
__global__ void dct_separable(const Byte* in, float* out, int w) {
  __shared__ float rows[8][8];
  const int u = threadIdx.x, v = threadIdx.y;
  float across = 0, sum = 0;
  for (int x = 0; x < 8; x++) across += in[ROW * w + INDEX - u + x] * basis(x, u);
  rows[v][u] = across;
  __syncthreads();
  for (int y = 0; y < 8; y++) sum += rows[y][u] * basis(y, v);
  out[ROW * w + INDEX] = sum;
}
__global__ void biasgrad_in_memory(const float* delta, float* grad, int batch, int w) {
  for (int s = 0; s < batch; s++) grad[INDEX] += delta[s * w + INDEX];
}
__global__ void biasgrad_atomics(const float* delta, float* grad, int batch, int w) {
  for (int s = blockIdx.y; s < batch; s += gridDim.y) atomicAdd(&grad[INDEX], delta[s * w + INDEX]);
}
__global__ void biasgrad_block_per_unit(const float* delta, float* grad, int batch, int w) {
  float sum = 0;
  for (int s = threadIdx.x; s < batch; s += blockDim.x) sum += delta[s * w + blockIdx.x];
  sum = block_sum(sum);
  if (threadIdx.x == 0) grad[blockIdx.x] += sum;
}
__global__ void kmers_chunks(const Byte* dna, unsigned* counts, int each) {
  for (int k = 0; k < each; k++) atomicAdd(&counts[six_bases(dna + INDEX * each + k)], 1);
}
__global__ void kmers_striding(const Byte* dna, unsigned* counts, int n) {
  for (int i = INDEX; i < n; i += THREADS) atomicAdd(&counts[six_bases(dna + i)], 1);
}
__global__ void shepard_powf(const float3* sites, float* map, int count) {
  float sum = 0, weights = 0;
  for (int k = 0; k < count; k++) {
    const float dx = sites[k].x - INDEX / 128.0F, dy = sites[k].y - ROW / 128.0F;
    const float weight = powf(dx * dx + dy * dy + 0.001F, -1.5F);
    sum += weight * sites[k].z;
    weights += weight;
  }
  map[ROW * THREADS + INDEX] = sum / weights;
}
__global__ void shepard_divide(const float3* sites, float* map, int count) {
  float sum = 0, weights = 0;
  for (int k = 0; k < count; k++) {
    const float d =
        square(sites[k].x - INDEX / 128.0F) + square(sites[k].y - ROW / 128.0F) + 0.001F;
    sum += sites[k].z / (d * sqrtf(d));
    weights += 1 / (d * sqrtf(d));
  }
  map[ROW * THREADS + INDEX] = sum / weights;
}

__global__ void mlp_per_sample(const float* x, const float* w, float* y, int inputs, int units) {
  float hidden[64];
  for (int h = 0; h < units; h++) {
    float sum = 0;
    for (int k = 0; k < inputs; k++) sum += w[h * inputs + k] * x[INDEX * inputs + k];
    hidden[h] = 1 / (1 + expf(-sum));
  }
  for (int o = 0; o < 10; o++) {
    float sum = 0;
    for (int h = 0; h < units; h++) sum += w[(inputs + o) * units + h] * hidden[h];
    y[INDEX * 10 + o] = sum;
  }
}
__global__ void rnn_sequence(const float* x, const float* w, float* out, int steps) {
  __shared__ float state[64];
  float mine = 0;
  for (int s = 0; s < steps; s++) {
    state[threadIdx.x] = mine;
    __syncthreads();
    float sum = x[s * THREADS + INDEX];
    for (int k = 0; k < blockDim.x; k++) sum += (w[threadIdx.x * 64 + k] - 0.5F) * state[k];
    out[s * THREADS + INDEX] = mine = tanhf(sum);
    __syncthreads();
  }
}
__global__ void attention_per_query(const float* q, const float* kv, float* out, int d) {
  const float* keys = kv + 2 * blockIdx.x * blockDim.x * d;
  float score[64], total = 0;
  for (int j = 0; j < blockDim.x; j++) {
    float dot = 0;
    for (int k = 0; k < d; k++) dot += q[INDEX * d + k] * keys[j * d + k];
    total += score[j] = expf(dot / sqrtf(d));
  }
  for (int k = 0; k < d; k++) {
    float sum = 0;
    for (int j = 0; j < blockDim.x; j++) sum += score[j] * keys[(blockDim.x + j) * d + k];
    out[INDEX * d + k] = sum / total;
  }
}
__global__ void unpool_planes(const float* grad, const Byte* winner, float* out, int side) {
  for (int p = 0; p < side * side; p++) {
    const int i = INDEX * side * side + p, y = i / side, x = i % side;
    out[(2 * y + winner[i] / 2 % 2) * 2 * side + 2 * x + winner[i] % 2] = grad[i];
  }
}
__global__ void filtergrad_atomics(const float* image, const float* delta, float* grad, int side) {
  const int x = threadIdx.x, y = threadIdx.y, sample = blockIdx.x, filter = blockIdx.y;
  const float g = delta[((sample * gridDim.y + filter) * blockDim.y + y) * blockDim.x + x];
  for (int k = 0; k < 25; k++)
    atomicAdd(&grad[filter * 25 + k], g * image[(sample * side + y + k / 5) * side + x + k % 5]);
}
__global__ void regression_gradient(const float* x, const float* w, float* grad, int d) {
  __shared__ float mine[32];
  if (threadIdx.x < d) mine[threadIdx.x] = 0;
  __syncthreads();
  float error = -x[INDEX * (d + 1) + d];
  for (int k = 0; k < d; k++) error += w[k] * x[INDEX * (d + 1) + k];
  for (int k = 0; k < d; k++) atomicAdd(&mine[k], error * x[INDEX * (d + 1) + k]);
  __syncthreads();
  if (threadIdx.x < d) atomicAdd(&grad[threadIdx.x], mine[threadIdx.x]);
}
__global__ void response_norm(const float* in, float* out, int channels) {
  for (int c = 0; c < channels; c++) {
    float sum = 0;
    for (int k = max(c - 2, 0); k < min(c + 3, channels); k++)
      sum += square(in[k * THREADS + INDEX]);
    out[c * THREADS + INDEX] = in[c * THREADS + INDEX] / powf(2 + 0.01F * sum, 0.75F);
  }
}
__global__ void deconvolve_scatter(const float* in, const float* filter, float* out, int side) {
  const float value = in[ROW * THREADS + INDEX];
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++)
      atomicAdd(&out[(2 * ROW + y) * (2 * THREADS + side) + 2 * INDEX + x],
                value * filter[y * side + x]);
  }
}
__global__ void kepler_orbits(const double* eccentricity, double* radius, int days) {
  const double e = 0.8 * eccentricity[INDEX];
  for (int day = 0; day < days; day++) {
    double angle = 0.2 * day, change = 1;
    for (int k = 0; k < 12 && fabs(change) > 1e-9; k++)
      angle -= change = (angle - e * sin(angle) - 0.2 * day) / (1 - e * cos(angle));
    radius[INDEX * days + day] = 1 - e * cos(angle);
  }
}
__global__ void projectile_range(const float* aim, float* range, float dt) {
  float x = 0, y = 0, vx = 60 * cosf(1.5F * aim[INDEX]), vy = 60 * sinf(1.5F * aim[INDEX]);
  for (int step = 0; step < 2000 && y >= 0; step++) {
    const float drag = 0.01F * expf(-y / 8000) * sqrtf(vx * vx + vy * vy);
    x += dt * (vx -= dt * drag * vx);
    y += dt * (vy -= dt * (9.81F + drag * vy));
  }
  range[INDEX] = x;
}
__global__ void epidemic_events(const unsigned* seeds, float* duration, int people) {
  unsigned state = seeds[INDEX];
  float time = 0;
  for (int well = people, ill = 3; ill > 0;) {
    const float catching = 2.0F * well * ill / people, rate = catching + ill;
    time -= logf(uniform(state)) / rate;
    const bool caught = uniform(state) < catching / rate;
    well -= caught;
    ill += caught ? 1 : -1;
  }
  duration[INDEX] = time;
}
__global__ void photon_layers(const unsigned* seeds, float* heat, int bounces) {
  unsigned state = seeds[INDEX];
  float depth = 0, weight = 1, direction = 1;
  for (int k = 0; k < bounces && depth >= 0; k++) {
    depth -= direction * logf(uniform(state));
    atomicAdd(&heat[min(static_cast<int>(20 * fabsf(depth)), 499)], 0.1F * weight);
    weight *= 0.9F;
    direction = 2 * uniform(state) - 1;
  }
}
__global__ void galton_board(const unsigned* seeds, unsigned* slots, int balls, int pegs) {
  unsigned state = seeds[INDEX];
  for (int ball = 0; ball < balls; ball++) {
    int slot = 0;
    for (int k = 0; k < pegs; k++) slot += uniform(state) < 0.5F;
    atomicAdd(&slots[slot], 1);
  }
}
__global__ void bootstrap_means(const unsigned* seeds, const double* data, double* means, int n) {
  unsigned state = seeds[INDEX];
  double sum = 0;
  for (int k = 0; k < n; k++) sum += data[static_cast<int>(uniform(state) * n) % n];
  means[INDEX] = sum / n;
}
__global__ void birthday_trials(const unsigned* seeds, unsigned* sizes, int trials) {
  unsigned state = seeds[INDEX];
  for (int trial = 0; trial < trials; trial++) {
    bool taken[366] = {};
    int people = 1;
    for (int day = 0; !taken[day]; people++) {
      taken[day] = true;
      day = static_cast<int>(365 * uniform(state));
    }
    atomicAdd(&sizes[people], 1);
  }
}
__global__ void tours_shuffled(const unsigned* seeds, const float2* city, float* length, int n) {
  unsigned state = seeds[INDEX];
  int order[100];
  for (int k = 0; k < n; k++) order[k] = k;
  for (int k = n - 1; k > 0; k--) {
    const int other = static_cast<int>(uniform(state) * k), kept = order[k];
    order[k] = order[other];
    order[other] = kept;
  }
  float sum = 0;
  for (int k = 0; k < n; k++) {
    const float2 from = city[order[k]], to = city[order[(k + 1) % n]];
    sum += hypotf(from.x - to.x, from.y - to.y);
  }
  length[INDEX] = sum;
}
__global__ void friends_in_common(const unsigned* first, const unsigned* ends, unsigned* total) {
  for (unsigned e = first[INDEX]; e < first[INDEX + 1]; e++) {
    for (unsigned f = first[ends[e]]; f < first[ends[e] + 1]; f++) {
      for (unsigned g = first[INDEX]; g < first[INDEX + 1]; g++) {
        if (ends[f] == ends[g]) atomicAdd(total, 1);
      }
    }
  }
}
__global__ void community_votes(const unsigned* first, const unsigned* ends, const Byte* label,
                                Byte* next) {
  int votes[32] = {}, best = 0;
  for (unsigned e = first[INDEX]; e < first[INDEX + 1]; e++) votes[label[ends[e]] % 32]++;
  for (int k = 1; k < 32; k++) best = votes[k] > votes[best] ? k : best;
  next[INDEX] = best;
}
__global__ void springs_scatter(const unsigned* ends, const float2* p, float* force, int nodes) {
  const unsigned i = INDEX / 6, j = ends[INDEX] % nodes;
  const float dx = p[j].x - p[i].x, dy = p[j].y - p[i].y;
  const float pull = 1 - 0.1F / sqrtf(dx * dx + dy * dy + 0.001F);
  atomicAdd(&force[2 * i], pull * dx);
  atomicAdd(&force[2 * i + 1], pull * dy);
  atomicAdd(&force[2 * j], -pull * dx);
  atomicAdd(&force[2 * j + 1], -pull * dy);
}
__global__ void dijkstra_per_block(const Byte* cost, unsigned* out, int n) {
  __shared__ unsigned nearest;
  unsigned distance = threadIdx.x == blockIdx.x ? 0 : 99999;
  bool done = false;
  for (int round = 0; round < n; round++) {
    if (threadIdx.x == 0) nearest = ~0U;
    __syncthreads();
    if (!done) atomicMin(&nearest, distance * n + threadIdx.x);
    __syncthreads();
    done |= nearest % n == threadIdx.x;
    distance = min(distance, nearest / n + cost[nearest % n * n + threadIdx.x]);
    __syncthreads();
  }
  out[INDEX] = distance;
}
__global__ void palindrome_longest(const Byte* text, unsigned* longest, int length) {
  const Byte* s = text + INDEX * length;
  for (int c = 1; c < length - 1; c++) {
    int r = 0;
    while (r < c && c + r + 1 < length && s[c - r - 1] % 4 == s[c + r + 1] % 4) r++;
    if (r > 1) atomicMax(longest, 2U * r + 1);
  }
}
__global__ void runlength_rows(const Byte* image, short* runs, int w) {
  int used = 0, start = 0;
  for (int x = 1; x <= w; x++) {
    if (x < w && (image[INDEX * w + x] > 200) == (image[INDEX * w + start] > 200)) continue;
    runs[INDEX * w + used++] = static_cast<short>(x - start);
    start = x;
  }
}
__global__ void base64_lines(const Byte* in, const Byte* alphabet, Byte* out, int groups) {
  for (int g = INDEX * groups; g < (INDEX + 1) * groups; g++) {
    const int bits = in[3 * g] << 16 | in[3 * g + 1] << 8 | in[3 * g + 2];
    for (int k = 0; k < 4; k++) out[4 * g + k] = alphabet[bits >> (18 - 6 * k) & 63];
  }
}
__global__ void align_wavefront(const Byte* a, const Byte* b, int* score, int n) {
  __shared__ int diagonal[3][129];
  const int t = threadIdx.x;
  for (int k = t; k < 3 * 129; k += n) diagonal[k / 129][k % 129] = 0;
  for (int d = 2; d <= 2 * n; d++) {
    __syncthreads();
    const int j = d - 2 - t;
    if (j >= 0 && j < n) {
      const int match = a[INDEX] % 4 == b[blockIdx.x * n + j] % 4 ? 2 : -1;
      const int gap = max(diagonal[(d - 1) % 3][t], diagonal[(d - 1) % 3][t + 1]) - 1;
      diagonal[d % 3][t + 1] = max(gap, diagonal[(d - 2) % 3][t] + match);
    }
  }
  if (t == n - 1) score[blockIdx.x] = diagonal[2 * n % 3][n];
}
__global__ void viterbi_paths(const float* move, const float* emit, Byte* back, int steps) {
  __shared__ float best[48];
  float mine = 0;
  for (int s = 0; s < steps; s++) {
    best[threadIdx.x] = mine;
    __syncthreads();
    int from = 0;
    mine = -INFINITY;
    for (int k = 0; k < blockDim.x; k++) {
      const float score = best[k] + logf(move[k * blockDim.x + threadIdx.x]);
      from = score > mine ? k : from;
      mine = fmaxf(mine, score);
    }
    mine += logf(emit[s * THREADS + INDEX]);
    back[s * THREADS + INDEX] = from;
    __syncthreads();
  }
}
__global__ void dither_rows(const Byte* in, Byte* out, int w) {
  int error = 0;
  for (int x = 0; x < w; x++) {
    const int wanted = in[INDEX * w + x] + error, shown = wanted > 127 ? 255 : 0;
    out[INDEX * w + x] = shown;
    error = wanted - shown;
  }
}
__global__ void seam_costs(const float* energy, float* cost, int w, int h) {
  for (int y = 0; y < h; y++) {
    for (int x = threadIdx.x; x < w; x += blockDim.x) {
      const int i = y * w + x;
      cost[i] =
          energy[i] +
          (y == 0 ? 0
                  : fminf(cost[i - w], fminf(cost[i - w - (x > 0)], cost[i - w + (x < w - 1)])));
    }
    __syncthreads();
  }
}
__global__ void hog_cells(const float* in, float* out, int w, int side) {
  float bins[9] = {};
  for (int p = 0; p < side * side; p++) {
    const int i = (ROW * side + p / side) * w + INDEX * side + p % side;
    const float dx = in[i + 1] - in[i], dy = in[i + w] - in[i];
    bins[static_cast<int>((atan2f(dy, dx) + 2 * kPi) * 9 / kPi) % 9] += sqrtf(dx * dx + dy * dy);
  }
  for (int k = 0; k < 9; k++) out[(ROW * THREADS + INDEX) * 9 + k] = bins[k];
}
__global__ void spin_blur(const float* in, float* out, int w, int samples) {
  const float half = w / 2.0F, x = INDEX - half, y = ROW - half;
  float sum = 0;
  for (int k = 0; k < samples; k++) {
    const float c = cosf(0.02F * k), s = sinf(0.02F * k);
    const int u = __float2int_rn(half + c * x - s * y), v = __float2int_rn(half + s * x + c * y);
    if (u >= 0 && u < w && v >= 0 && v < w) sum += in[v * w + u];
  }
  out[ROW * w + INDEX] = sum / samples;
}
__global__ void oil_paint(const Byte* in, Byte* out, int w, int side) {
  int count[16] = {}, sum[16] = {}, best = 0;
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      const int value = in[(ROW + y) * (w + side) + INDEX + x];
      count[value / 16]++;
      sum[value / 16] += value;
    }
  }
  for (int k = 1; k < 16; k++) best = count[k] > count[best] ? k : best;
  out[ROW * w + INDEX] = sum[best] / count[best];
}
__global__ void determinants_local(const double* in, double* out, int n) {
  double m[100], product = 1;
  for (int k = 0; k < n * n; k++) m[k] = in[INDEX * n * n + k] + (k % (n + 1) == 0 ? n : 0);
  for (int p = 0; p < n; p++) {
    product *= m[p * n + p];
    for (int r = p + 1; r < n; r++) {
      const double factor = m[r * n + p] / m[p * n + p];
      for (int c = p; c < n; c++) m[r * n + c] -= factor * m[p * n + c];
    }
  }
  out[INDEX] = product;
}
__global__ void cholesky_blocks(const float* in, float* out, int n) {
  __shared__ float m[64][64];
  const int t = threadIdx.x;
  for (int c = 0; c < n; c++) m[t][c] = in[INDEX * n + c] + (c == t ? n : 0);
  for (int p = 0; p < n; p++) {
    if (t == p) m[p][p] = sqrtf(m[p][p]);
    __syncthreads();
    if (t > p) m[t][p] /= m[p][p];
    __syncthreads();
    for (int c = p + 1; c <= t; c++) m[t][c] -= m[t][p] * m[c][p];
  }
  for (int c = 0; c <= t; c++) out[INDEX * n + c] = m[t][c];
}
__global__ void spectrogram_frames(const float* sound, float* power) {
  __shared__ float2 z[512];
  const int t = threadIdx.x;
  for (int k = t; k < 512; k += 256) z[__brev(k) >> 23] = {sound[blockIdx.x * 256 + k], 0};
  for (int half = 1; half < 512; half *= 2) {
    __syncthreads();
    const int i = t / half * 2 * half + t % half;
    const float angle = -kPi * (t % half) / half, c = cosf(angle), s = sinf(angle);
    const float2 a = z[i], b = z[i + half], turned = {c * b.x - s * b.y, s * b.x + c * b.y};
    z[i] = {a.x + turned.x, a.y + turned.y};
    z[i + half] = {a.x - turned.x, a.y - turned.y};
  }
  power[t * gridDim.x + blockIdx.x] = log10f(square(z[t].x) + square(z[t].y));
}
__global__ void selection_in_global(const float* in, float* out, int n) {
  float* mine = out + INDEX * n;
  for (int k = 0; k < n; k++) mine[k] = in[INDEX * n + k];
  for (int i = 0; i < n - 1; i++) {
    int least = i;
    for (int k = i + 1; k < n; k++) least = mine[k] < mine[least] ? k : least;
    const float kept = mine[i];
    mine[i] = mine[least];
    mine[least] = kept;
  }
}
__global__ void bounding_boxes(const Byte* label, int* boxes, int w) {
  for (int x = threadIdx.x; x < w; x += blockDim.x) {
    int* box = boxes + 4 * label[blockIdx.x / 24 * 64 + x / 40];
    atomicMin(&box[0], x);
    atomicMax(&box[1], x);
    atomicMin(&box[2], static_cast<int>(blockIdx.x));
    atomicMax(&box[3], static_cast<int>(blockIdx.x));
  }
}
__global__ void bloom_insert(const unsigned* keys, unsigned* filter, unsigned bits, int hashes) {
  const unsigned key = keys[INDEX], step = key * 2654435761U >> 7 | 1;
  for (int k = 0; k < hashes; k++) {
    const unsigned bit = (key + k * step) % bits;
    atomicOr(&filter[bit / 32], 1U << bit % 32);
  }
}
__global__ void buckets_fill(const float2* p, unsigned* used, unsigned* members, int side, int n) {
  for (int i = INDEX; i < n; i += THREADS) {
    const int cell = static_cast<int>(p[i].y * side) * side + static_cast<int>(p[i].x * side);
    members[cell * 256 + atomicAdd(&used[cell], 1) % 256] = i;
  }
}
__global__ void ledger_transfers(const unsigned* who, const double* amount, double* balance,
                                 int accounts, int each) {
  for (int i = INDEX * each; i < (INDEX + 1) * each; i++) {
    atomicAdd(&balance[who[2 * i] % accounts], -amount[i]);
    atomicAdd(&balance[who[2 * i + 1] % accounts], amount[i]);
  }
}
__global__ void planck_simpson(double* radiance, int intervals) {
  const double kelvin = 1000 + INDEX, h = 4.0 / intervals;
  double sum = 0;
  for (int k = 0; k <= intervals; k++) {
    const double microns = 0.3 + k * h, weight = k == 0 || k == intervals ? 1 : 2 + k % 2 * 2;
    sum += weight / (pow(microns, 5.0) * (exp(14388 / (microns * kelvin)) - 1));
  }
  radiance[INDEX] = sum * h / 3;
}
__global__ void logmeans_by_class(const double* x, const Byte* label, double* sums, int d) {
  for (int k = 0; k < d; k++) atomicAdd(&sums[label[INDEX] % 10 * d + k], log1p(x[INDEX * d + k]));
}
__global__ void depth_splats(const float3* p, unsigned* nearest, int side) {
  const float scale = (side - 3) / (1 + p[INDEX].z);
  const int i = static_cast<int>(p[INDEX].y * scale) * side + static_cast<int>(p[INDEX].x * scale);
  for (int k = 0; k < 9; k++) atomicMax(&nearest[i + k / 3 * side + k % 3], __float_as_uint(scale));
}
__global__ void xavier_rows(const unsigned* seeds, float* w, int inputs) {
  unsigned state = seeds[INDEX];
  for (int k = 0; k < inputs; k++) {
    const float radius = sqrtf(-2 * logf(uniform(state)) / inputs);
    w[INDEX * inputs + k] = radius * cosf(2 * kPi * uniform(state));
  }
}
__global__ void pascal_rows(Wide* table, int n) {
  Wide* row = table + INDEX * n;
  row[0] = 1;
  for (int k = 1; k < n; k++) row[k] = row[k - 1] * (n + INDEX % 20 - k) / k;
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20;
  const float *a = bench.in, *b = a + 8 * kM;
  const double *d = bench.doubles, *e = d + 4 * kM;
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const Byte*>(random);
  const auto* pairs = reinterpret_cast<const float2*>(a);
  const auto* triples = reinterpret_cast<const float3*>(a);
  float* out = bench.out;
  auto* doubles = bench.out_as<double>();
  auto* words = bench.out_as<unsigned>();
  auto* pixels = bench.out_as<Byte>();
  auto* sums = Bench::upload<float>(2 * kM, [] { return 0.0F; });
  auto* totals = Bench::upload<double>(8192, [] { return 0.0; });
  auto* counts = Bench::upload<unsigned>(kM, [] { return 0U; });
  auto* boxes = Bench::upload<int>(1024, [] { return 300; });
  auto* hits = Bench::upload<Wide>(1, [] { return 0ULL; });
  // 65,536 nodes of 2 to 17 edges each, which end at the first 4,096 nodes, mostly the lowest.
  unsigned state = 11, edges = 0;
  const auto next = [&] { return (state = state * 1664525 + 1013904223) >> 20; };
  auto* first = Bench::upload<unsigned>(65537, [&] { return edges += 2 + next() % 16; });
  auto* ends = Bench::upload<unsigned>(2 * kM, [&] { return next() * next() / 4096; });
  const dim3 tile(16, 16), small(8, 8);

  RUN(variance_two_passes, 24, 128, a, out, 500);
  RUN(variance_welford, 24, 128, a, out, 500);
  RUN(crossentropy_threads, 8, 256, a, random, sums, 1000);
  RUN(crossentropy_blocks, 2048, 128, a, random, sums, 1000);
  RUN(degrees_global, 512, 256, ends, counts, 2000000);
  RUN(degrees_shared, 128, 512, ends, counts, 2000000);
  RUN(ball_atomic_per_hit, 40, 128, random, hits, 500);
  RUN(ball_atomic_per_thread, 40, 128, random, hits, 500);
  RUN(radial_global, 24, 64, triples, counts, 1536);
  RUN(radial_shared, 24, 64, triples, counts, 1536);
  RUN(kinetic_atomic_each, 100, 256, d, e, totals, 200000);
  RUN(kinetic_shared_atomic, 100, 256, d, e, totals, 200000);
  RUN(kinetic_tree, 8, 256, d, e, totals, 200000);
  RUN(compound_along_rows, 40, 100, a, out, 252);
  RUN_SHARED(compound_block_scan, 4000, 252, 252 * sizeof(float), a, out);
  RUN(synth_library, 63, 128, a, out, 400);
  RUN(synth_intrinsic, 63, 128, a, out, 400);
  RUN(synth_double, 63, 128, a, out, 400);
  RUN(dct_direct, dim3(40, 30), small, bytes, out, 320);
  RUN(dct_separable, dim3(40, 30), small, bytes, out, 320);
  RUN(biasgrad_in_memory, 6, 128, a, sums, 2000, 768);
  RUN(biasgrad_atomics, dim3(3, 500), 256, a, sums, 2000, 768);
  RUN(biasgrad_block_per_unit, 768, 256, a, sums, 2000, 768);
  RUN(kmers_chunks, 50, 128, bytes, counts, 250);
  RUN(kmers_striding, 400, 256, bytes, counts, 1600000);
  RUN(shepard_powf, dim3(8, 8), tile, triples, out, 150);
  RUN(shepard_divide, dim3(8, 8), tile, triples, out, 150);
  RUN(mlp_per_sample, 40, 128, a, b, out, 30, 48);
  RUN(rnn_sequence, 32, 64, a, b, out, 50);
  RUN(attention_per_query, 96, 64, a, b, out, 24);
  RUN(unpool_planes, 64, 96, a, bytes, out, 14);
  RUN(filtergrad_atomics, dim3(8, 6), dim3(24, 24), a, b, sums, 28);
  RUN(regression_gradient, 150, 128, a, b, sums, 13);
  RUN(response_norm, 46, 256, a, out, 64);
  RUN(deconvolve_scatter, dim3(32, 32), tile, a, b, sums, 4);
  RUN(kepler_orbits, 60, 64, d, doubles, 30);
  RUN(projectile_range, 30, 256, a, out, 0.02F);
  RUN(epidemic_events, 80, 64, random, out, 250);
  RUN(photon_layers, 200, 256, random, sums, 40);
  RUN(galton_board, 120, 256, random, counts, 20, 16);
  RUN(bootstrap_means, 16, 125, random, d, doubles, 2000);
  RUN(birthday_trials, 100, 128, random, counts, 6);
  RUN(tours_shuffled, 128, 192, random, pairs, out, 52);
  RUN(friends_in_common, 32, 128, first, ends, counts);
  RUN(community_votes, 256, 256, first, ends, bytes, pixels);
  RUN(springs_scatter, 2400, 250, random, pairs, sums, 100000);
  RUN(dijkstra_per_block, 60, 200, bytes, words, 200);
  RUN(palindrome_longest, 75, 128, bytes, counts, 150);
  RUN(runlength_rows, 17, 64, bytes, bench.out_as<short>(), 1400);
  RUN(base64_lines, 300, 256, bytes + 64, bytes, pixels, 19);
  RUN(align_wavefront, 100, 128, bytes, bytes + kM, bench.out_as<int>(), 128);
  RUN(viterbi_paths, 40, 48, a, b, pixels, 40);
  RUN(dither_rows, 3, 256, bytes, pixels, 1024);
  RUN(seam_costs, 1, 512, a, out, 1000, 300);
  RUN(hog_cells, dim3(20, 12), small, a, out, 1280, 8);
  RUN(spin_blur, dim3(20, 20), tile, a, out, 320, 20);
  RUN(oil_paint, dim3(25, 20), tile, bytes, pixels, 400, 7);
  RUN(determinants_local, 160, 64, d, doubles, 10);
  RUN(cholesky_blocks, 150, 48, a, out, 48);
  RUN(spectrogram_frames, 700, 256, a, out);
  RUN(selection_in_global, 64, 64, a, out, 50);
  RUN(bounding_boxes, 480, 128, bytes, boxes, 640);
  RUN(bloom_insert, 1200, 256, random, counts, 9585059, 7);
  RUN(buckets_fill, 264, 512, pairs, counts, words, 64, 500000);
  RUN(ledger_transfers, 125, 160, random, d, totals, 5000, 25);
  RUN(planck_simpson, 36, 128, doubles, 100);
  RUN(logmeans_by_class, 94, 128, d, bytes, totals, 20);
  RUN(depth_splats, 600, 256, triples, counts, 800);
  RUN(xavier_rows, 4, 128, random, out, 784);
  RUN(pascal_rows, 200, 128, bench.out_as<Wide>(), 36);
  cudaFree(sums);
  cudaFree(totals);
  cudaFree(counts);
  cudaFree(boxes);
  cudaFree(hits);
  cudaFree(first);
  cudaFree(ends);
  return bench.finish();
}
