// Kernels of linear algebra, physics and graphs. Those that share a first word do one job.
#include "bench.h"

__global__ void coarse_matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][16], bs[16][16];
  const int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 64 + x;
  float sums[4] = {};
  for (int first = 0; first < n; first += 16) {
    as[y][x] = a[ROW * n + first + x];
    for (int part = 0; part < 4; part++) {
      bs[y][x] = b[(first + y) * n + col + 16 * part];
      __syncthreads();
      for (int k = 0; k < 16; k++) sums[part] += as[y][k] * bs[k][x];
      __syncthreads();
    }
  }
  for (int part = 0; part < 4; part++) c[ROW * n + col + 16 * part] = sums[part];
}
__global__ void batched_small(const float* a, const float* b, float* c) {
  const float *x = a + 16 * INDEX, *y = b + 16 * INDEX;
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) {
      float sum = 0;
      for (int k = 0; k < 4; k++) sum += x[4 * i + k] * y[4 * k + j];
      c[16 * INDEX + 4 * i + j] = sum;
    }
  }
}
__global__ void matvec_rows(const double* a, const double* x, double* y, int rows, int n) {
  const int row = INDEX;
  if (row >= rows) return;
  double sum = 0;
  for (int j = 0; j < n; j++) sum += a[row * n + j] * x[j];
  y[row] = sum;
}
__global__ void matvec_blocks(const double* a, const double* x, double* y, int n) {
  __shared__ double part[128];
  double sum = 0;
  for (int j = threadIdx.x; j < n; j += 128) sum += a[blockIdx.x * n + j] * x[j];
  part[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int t = 1; t < 128; t++) sum += part[t];
  y[blockIdx.x] = sum;
}
__global__ void matvec_atomics(const double* a, const double* x, double* y, int n) {
  const int j = INDEX, row = blockIdx.y;
  if (j < n) atomicAdd(&y[row], a[row * n + j] * x[j]);
}
__global__ void rank_one_update(float* a, const float* u, const float* v, int n) {
  const int i = ROW, j = INDEX;
  if (i < n && j < n && j >= i) a[i * n + j] -= u[i] * v[j];
}
__global__ void ell_product(const float* value, const unsigned* column, const float* x, float* y,
                            int rows, int width) {
  const int row = INDEX;
  if (row >= rows) return;
  float sum = 0;
  for (int k = 0; k < width; k++)
    sum += value[k * rows + row] * x[(row + column[k * rows + row] % 500) % rows];
  y[row] = sum;
}
__global__ void diffuse_plain(const float* u, float* next, int nx, int ny, float r) {
  const int i = INDEX, j = ROW, at = j * nx + i;
  if (i > 0 && j > 0 && i < nx - 1 && j < ny - 1)
    next[at] = u[at] + r * (u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] - 4 * u[at]);
}
__global__ void diffuse_shared(const float* u, float* next, int nx, int ny, float r) {
  __shared__ float s[18][18];
  const int i = INDEX, j = ROW, at = j * nx + i, x = threadIdx.x + 1, y = threadIdx.y + 1;
  s[y][x] = u[at];
  if (x == 1 && i > 0) s[y][0] = u[at - 1];
  if (x == 16 && i < nx - 1) s[y][17] = u[at + 1];
  if (y == 1 && j > 0) s[0][x] = u[at - nx];
  if (y == 16 && j < ny - 1) s[17][x] = u[at + nx];
  __syncthreads();
  if (i > 0 && j > 0 && i < nx - 1 && j < ny - 1)
    next[at] = s[y][x] + r * (s[y][x - 1] + s[y][x + 1] + s[y - 1][x] + s[y + 1][x] - 4 * s[y][x]);
}
__global__ void diffuse_transposed(const float* u, float* next, int nx, int ny, float r) {
  const int j = INDEX, i = ROW, at = j * nx + i;
  if (i > 0 && j > 0 && i < nx - 1 && j < ny - 1)
    next[at] = u[at] + r * (u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] - 4 * u[at]);
}
__global__ void red_black(double* u, int n, int colour) {
  const int i = INDEX + 1, j = ROW + 1, at = j * n + i;
  if ((i + j) % 2 == colour) u[at] = (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]) / 4;
}
__global__ void wave_string(const float* old, const float* now, float* next, int n, float c) {
  for (int i = INDEX + 1; i < n - 1; i += THREADS)
    next[i] = 2 * now[i] - old[i] + c * c * (now[i + 1] - 2 * now[i] + now[i - 1]);
}
__global__ void yee_update(float* ex, float* ey, const float* hz, int n) {
  const int i = ROW + 1, j = INDEX + 1;
  ey[i * n + j] -= 0.5F * (hz[i * n + j] - hz[(i - 1) * n + j]);
  ex[i * n + j] -= 0.5F * (hz[i * n + j] - hz[i * n + j - 1]);
}
__constant__ int lattice_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant__ int lattice_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__global__ void lattice_step(const float* f, float* next, int n) {
  const int x = INDEX, y = ROW;
  float mine[9], density = 0;
  for (int q = 0; q < 9; q++) {
    mine[q] = f[(q * n + (y - lattice_y[q] + n) % n) * n + (x - lattice_x[q] + n) % n];
    density += mine[q];
  }
  for (int q = 0; q < 9; q++) next[(q * n + y) * n + x] = mine[q] - (mine[q] - density / 9) * 0.6F;
}
__global__ void ising_sweep(const int* spin, int* next, const float* chance, int n, float beta) {
  const int y = ROW, x = 2 * INDEX + y % 2;
  const auto at = [&](int i, int j) { return 2 * (spin[(j + n) % n * n + (i + n) % n] & 1) - 1; };
  const int energy = 2 * at(x, y) * (at(x + 1, y) + at(x - 1, y) + at(x, y + 1) + at(x, y - 1));
  if (energy <= 0 || chance[y * n + x] < expf(-beta * energy)) next[y * n + x] = -at(x, y);
}
struct Particle {
  double position[3], velocity[3], mass;
};
__global__ void drift_particles(Particle* p, double dt, int n) {
  const int i = INDEX;
  if (i >= n) return;
  p[i].velocity[2] -= 9.81 * dt;
  for (int k = 0; k < 3; k++) p[i].position[k] += p[i].velocity[k] * dt;
}
__global__ void lennard_jones(const float3* at, float3* force, int n, float cutoff) {
  const int i = INDEX;
  float3 f = {0, 0, 0};
  for (int j = 0; j < n; j++) {
    const float dx = at[i].x - at[j].x, dy = at[i].y - at[j].y, dz = at[i].z - at[j].z;
    const float r2 = dx * dx + dy * dy + dz * dz;
    if (j == i || r2 > cutoff) continue;
    const float r6 = 1e-6F / (r2 * r2 * r2), scale = 24 * r6 * (2 * r6 - 1) / r2;
    f = {f.x + scale * dx, f.y + scale * dy, f.z + scale * dz};
  }
  force[i] = f;
}
__global__ void stars_double(const double* x, const double* y, double* ax, int n) {
  const int i = INDEX;
  double sum = 0;
  for (int j = 0; j < n; j++) {
    const double dx = x[j] - x[i], dy = y[j] - y[i], r = sqrt(dx * dx + dy * dy + 1e-4);
    sum += dx / (r * r * r);
  }
  ax[i] = sum;
}
__global__ void pair_distances(const float* x, const float* y, int* bins, int n) {
  __shared__ int local[64];
  if (threadIdx.x < 64) local[threadIdx.x] = 0;
  __syncthreads();
  const int i = INDEX;
  for (int j = i + 1; j < n; j++)
    atomicAdd(&local[static_cast<int>(40 * hypotf(x[i] - x[j], y[i] - y[j]))], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}
__global__ void cloud_in_cell(const float2* particle, float* grid, int n) {
  const float x = particle[INDEX].x * (n - 1), y = particle[INDEX].y * (n - 1);
  const int i = x, j = y;
  atomicAdd(&grid[j * n + i], (i + 1 - x) * (j + 1 - y));
  atomicAdd(&grid[j * n + i + 1], (x - i) * (j + 1 - y));
  atomicAdd(&grid[(j + 1) * n + i], (i + 1 - x) * (y - j));
  atomicAdd(&grid[(j + 1) * n + i + 1], (x - i) * (y - j));
}
__global__ void lorenz_steps(const float* start, float* out, int steps) {
  float x = start[INDEX], y = 1, z = 20;
  for (int k = 0; k < steps; k++) {
    const float dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 8.0F / 3 * z;
    x += 0.001F * dx;
    y += 0.001F * dy;
    z += 0.001F * dz;
  }
  out[INDEX] = x + y + z;
}
__global__ void trapezoid_rule(double* sum, double h, int n) {
  double mine = 0;
  for (int i = INDEX; i < n; i += THREADS) mine += exp(-(i * h) * (i * h)) * h;
  atomicAdd(sum, mine);
}
__device__ float uniform(unsigned long long& state) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return ((state >> 40) + 1) / 16777216.0F;
}
__global__ void asian_option(float* payoff, int steps) {
  unsigned long long state = 88172645463325252ULL + INDEX * 7919;
  float price = 100, mean = 0;
  for (int k = 0; k < steps; k++) {
    const float radius = sqrtf(-2 * logf(uniform(state)));
    price *= 1 + 0.01F * radius * cospif(2 * uniform(state));
    mean += price / steps;
  }
  payoff[INDEX] = fmaxf(mean - 100, 0);
}
__global__ void walk_until_out(int* steps, int edge) {
  unsigned long long state = 2685821657736338717ULL * (INDEX + 1);
  int at = 0, count = 0;
  for (; abs(at) < edge; count++) at += uniform(state) < 0.5F ? -1 : 1;
  steps[INDEX] = count;
}
__global__ void binomial_tree(const float* strike, float* value, int steps) {
  __shared__ float v[257];
  const int t = threadIdx.x;
  v[t] = fmaxf(expf(0.01F * (2 * t - steps)) - strike[blockIdx.x], 0);
  for (int s = steps; s > 0; s--) {
    __syncthreads();
    const float next = t < s ? 0.499F * (v[t] + v[t + 1]) : 0;
    __syncthreads();
    if (t < s) v[t] = next;
  }
  if (t == 0) value[blockIdx.x] = v[0];
}
__global__ void newton_roots(const double* in, double* out) {
  const double a = 1 + 100 * in[INDEX];
  double x = a;
  while (fabs(x * x * x - a) > 1e-9) x -= (x * x * x - a) / (3 * x * x);
  out[INDEX] = x;
}
__global__ void taylor_sine(const float* in, float* out, int terms) {
  const float x = in[INDEX];
  float term = x, sum = x;
  for (int k = 1; k < terms; k++) sum += term *= -x * x / ((2 * k) * (2 * k + 1));
  out[INDEX] = sum;
}
__global__ void dft_direct(const float* x, float2* out, int n) {
  const int k = INDEX;
  float re = 0, im = 0;
  for (int t = 0; t < n; t++) {
    const float angle = 6.2831853F * (k * t % n) / n;
    re += x[t] * cosf(angle);
    im -= x[t] * sinf(angle);
  }
  out[k] = make_float2(re, im);
}
__global__ void butterfly_stage(const float2* in, float2* out, int half) {
  const int k = INDEX % half, i = INDEX / half * 2 * half + k;
  float s = 0, c = 0;
  sincospif(-1.0F * k / half, &s, &c);
  const float2 u = in[i], v = in[i + half], w = {v.x * c - v.y * s, v.x * s + v.y * c};
  out[i] = {u.x + w.x, u.y + w.y};
  out[i + half] = {u.x - w.x, u.y - w.y};
}
__global__ void bit_reversal(const float2* in, float2* out, int bits) {
  out[__brev(INDEX) >> (32 - bits)] = in[INDEX];
}
__global__ void autocorrelation(const float* x, float* out, int n) {
  const int lag = INDEX;
  float sum = 0;
  for (int i = 0; i + lag < n; i++) sum += x[i] * x[i + lag];
  out[lag] = sum;
}
__global__ void back_projection(const float* sinogram, float* image, int n, int angles) {
  const float x = INDEX - 0.5F * n, y = ROW - 0.5F * n;
  float sum = 0;
  for (int k = 0; k < angles; k++) {
    const float theta = 3.14159F * k / angles;
    sum += sinogram[k * 2 * n + static_cast<int>(x * __cosf(theta) + y * __sinf(theta) + n)];
  }
  image[ROW * n + INDEX] = sum;
}
struct Sphere {
  float x, y, z, radius, shade;
};
__global__ void trace_spheres(const Sphere* spheres, uchar4* image, int n, int count) {
  const float x = 1.0F * INDEX / n, y = 1.0F * ROW / n;
  float nearest = -1, shade = 0;
  for (int k = 0; k < count; k++) {
    const Sphere& s = spheres[k];
    const float dx = x - s.x, dy = y - s.y, inside = 0.04F * s.radius - dx * dx - dy * dy;
    if (inside > 0 && s.z + sqrtf(inside) > nearest) {
      nearest = s.z + sqrtf(inside);
      shade = s.shade;
    }
  }
  image[ROW * n + INDEX] = make_uchar4(255 * shade, 128 * shade, 0, 255);
}
__global__ void burning_ship(int* out, int w, int h, int limit) {
  const int px = INDEX, py = ROW;
  if (px >= w || py >= h) return;
  const float cx = -2.2F + 3.4F * px / w, cy = -2 + 2.8F * py / h;
  float x = 0, y = 0;
  int k = 0;
  for (; k < limit; k++) {
    if (x * x + y * y > 4) break;
    const float t = x * x - y * y + cx;
    y = 2 * fabsf(x * y) + cy;
    x = t;
  }
  out[py * w + px] = k;
}
__global__ void assign_clusters(const float* points, const float* means, int* label, int k, int d) {
  float best = INFINITY;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int j = 0; j < d; j++) {
      const float step = points[INDEX * d + j] - means[c * d + j];
      distance += step * step;
    }
    if (distance < best) {
      best = distance;
      label[INDEX] = c;
    }
  }
}
__global__ void rank_pull(const unsigned* from, const float* rank, float* next, int n, int degree) {
  const int v = INDEX;
  float sum = 0;
  for (int e = v * degree; e < (v + 1) * degree; e++) sum += rank[from[e] % n] / degree;
  next[v] = 0.15F / n + 0.85F * sum;
}
__global__ void rank_push(const unsigned* to, const float* rank, float* next, int n, int degree) {
  const int v = INDEX;
  for (int e = v * degree; e < (v + 1) * degree; e++) atomicAdd(&next[to[e] % n], rank[v] / degree);
}
__global__ void bellman_edges(const unsigned* ends, const unsigned* distance, unsigned* next,
                              int n) {
  const unsigned u = ends[2 * INDEX] % n, v = ends[2 * INDEX + 1] % n;
  if (distance[u] / 2 + 9 < distance[v] / 8) atomicMin(&next[v], distance[u] / 2 + 9);
}
__global__ void jump_pointers(const unsigned* parent, unsigned* next, unsigned n) {
  next[INDEX] = parent[parent[INDEX] % n] % n;
}
__global__ void probe_table(const unsigned* keys, const unsigned* table, int* found,
                            unsigned size) {
  unsigned slot = keys[INDEX] * 2654435761U % size;
  while (table[slot] % 3 != 0 && table[slot] != keys[INDEX]) slot = (slot + 1) % size;
  found[INDEX] = slot;
}
__global__ void knapsack_item(const int* best, int* next, int weight, int value, int capacity) {
  const int w = INDEX;
  if (w <= capacity) next[w] = w < weight ? best[w] : max(best[w], best[w - weight] / 2 + value);
}
__global__ void edit_distances(const unsigned char* words, int* out, int length) {
  int row[17];
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 1; i <= length; i++) {
    int corner = row[0];
    row[0] = i;
    for (int j = 1; j <= length; j++) {
      const int cost = words[INDEX * length + i - 1] % 4 != words[j - 1] % 4, above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, corner + cost);
      corner = above;
    }
  }
  out[INDEX] = row[length];
}
__global__ void power_modulo(const unsigned* base, unsigned* out, unsigned modulus) {
  unsigned long long result = 1, b = base[INDEX] % modulus;
  for (unsigned e = modulus - 2; e > 0; e >>= 1) {
    if (e & 1) result = result * b % modulus;
    b = b * b % modulus;
  }
  out[INDEX] = result;
}
__global__ void crc_blocks(const unsigned char* data, unsigned* out, int length) {
  unsigned crc = ~0U;
  for (int i = 0; i < length; i++) {
    crc ^= data[INDEX * length + i];
    for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  }
  out[INDEX] = ~crc;
}
__global__ void tea_cipher(const uint2* in, uint2* out, uint4 key) {
  uint2 v = in[INDEX];
  for (unsigned round = 1; round <= 32; round++) {
    v.x += ((v.y << 4) + key.x) ^ (v.y + round * 0x9e3779b9) ^ ((v.y >> 5) + key.y);
    v.y += ((v.x << 4) + key.z) ^ (v.x + round * 0x9e3779b9) ^ ((v.x >> 5) + key.w);
  }
  out[INDEX] = v;
}
__global__ void hamming_nearest(const unsigned* codes, int* out, int count) {
  int best = 256;
  for (int k = 0; k < count; k++) {
    int bits = 0;
    for (int w = 0; w < 4; w++) bits += __popc(codes[4 * (count + INDEX) + w] ^ codes[4 * k + w]);
    best = min(best, bits);
  }
  out[INDEX] = best;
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
  auto* complex = bench.out_as<float2>();
  const unsigned* random = bench.random;
  const auto* numbers = reinterpret_cast<const int*>(random);
  const auto* bytes = reinterpret_cast<const unsigned char*>(random);
  const auto* pairs = reinterpret_cast<const float2*>(a);
  const dim3 square(16, 16), wide(32, 8);

  RUN(coarse_matmul, dim3(6, 24), square, a, b, out, 384);
  RUN(batched_small, 256, 256, a, b, out);
  RUN(matvec_rows, 4, 256, d, e, doubles, 1000, 1200);
  RUN(matvec_blocks, 1000, 128, d, e, doubles, 1200);
  RUN(matvec_atomics, dim3(5, 1000), 256, d, e, doubles, 1200);
  RUN(rank_one_update, dim3(94, 94), square, zeros, a, b, 1500);
  RUN(ell_product, 391, 256, a, random, b, out, 100000, 15);
  RUN(diffuse_plain, dim3(80, 80), square, a, out, 1280, 1280, 0.2F);
  RUN(diffuse_shared, dim3(80, 80), square, a, out, 1280, 1280, 0.2F);
  RUN(diffuse_transposed, dim3(80, 80), square, a, out, 1280, 1280, 0.2F);
  RUN(red_black, dim3(32, 128), wide, doubles, 1026, 0);
  RUN(wave_string, 200, 512, a, b, out, 2000000, 0.5F);
  RUN(yee_update, dim3(32, 128), wide, zeros, zeros + 2 * kM, a, 1025);
  RUN(lattice_step, dim3(16, 64), wide, a, out, 512);
  RUN(ising_sweep, dim3(32, 64), square, numbers, ints, a, 1024, 0.44F);
  RUN(drift_particles, 1172, 256, bench.out_as<Particle>(), 0.01, 300000);
  RUN(lennard_jones, 12, 128, reinterpret_cast<const float3*>(a), bench.out_as<float3>(), 1536,
      0.02F);
  RUN(stars_double, 4, 256, d, e, doubles, 1024);
  RUN(pair_distances, 8, 256, a, b, ints, 2048);
  RUN(cloud_in_cell, 1000, 256, pairs, zeros, 256);
  RUN(lorenz_steps, 100, 256, a, out, 1000);
  RUN(trapezoid_rule, 64, 256, doubles, 1e-6, 2000000);
  RUN(asian_option, 200, 128, out, 50);
  RUN(walk_until_out, 100, 128, ints, 10);
  RUN(binomial_tree, 256, 256, a, out, 255);
  RUN(newton_roots, 800, 256, d, doubles);
  RUN(taylor_sine, 2000, 256, a, out, 8);
  RUN(dft_direct, 4, 256, a, complex, 1024);
  RUN(butterfly_stage, kM / 256, 256, pairs, complex, 8);
  RUN(bit_reversal, kM / 256, 256, pairs, complex, 20);
  RUN(autocorrelation, 24, 128, a, out, 6000);
  RUN(back_projection, dim3(16, 16), square, a, out, 256, 90);
  RUN(trace_spheres, dim3(32, 32), square, reinterpret_cast<const Sphere*>(a),
      bench.out_as<uchar4>(), 512, 20);
  RUN(burning_ship, dim3(50, 38), square, ints, 800, 600, 100);
  RUN(assign_clusters, 200, 256, a, b, ints, 10, 16);
  RUN(rank_pull, 400, 256, random, a, out, 102400, 10);
  RUN(rank_push, 400, 256, random, a, zeros, 102400, 10);
  RUN(bellman_edges, 3000, 256, random, random + 2 * kM, words, 150000);
  RUN(jump_pointers, 3000, 256, random, words, 768000);
  RUN(probe_table, 1500, 256, random, random + kM, ints, 1000003);
  RUN(knapsack_item, 5860, 256, numbers, ints, 1237, 50, 1500000);
  RUN(edit_distances, 256, 128, bytes, ints, 16);
  RUN(power_modulo, 200, 256, random, words, 998244353);
  RUN(crc_blocks, 64, 128, bytes, words, 128);
  RUN(tea_cipher, 2000, 256, reinterpret_cast<const uint2*>(random), bench.out_as<uint2>(),
      make_uint4(1, 2, 3, 4));
  RUN(hamming_nearest, 128, 128, random, ints, 200);
  return bench.finish();
}
