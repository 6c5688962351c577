// Term projects and first ports of scientific code. Those that share a first word do one job.
#include <cmath>
#include <random>

#include "bench.h"

using Byte = unsigned char;
constexpr float kPi = 3.14159265F;

__device__ int clamped(int i, int size) { return min(max(i, 0), size - 1); }
__device__ float uniform(unsigned& state) {  // in (0, 1]
  state = state * 1664525U + 1013904223U;
  return ((state >> 8) + 1) / 16777216.0F;
}
__device__ unsigned seed_of(unsigned i) {
  i = (i ^ (i >> 16)) * 0x45d9f3bU;
  i = (i ^ (i >> 16)) * 0x45d9f3bU;
  return i ^ (i >> 16);
}
__device__ float bilinear(const float* image, float x, float y, int w, int h) {
  x = fminf(fmaxf(x, 0), w - 1.5F);
  y = fminf(fmaxf(y, 0), h - 1.5F);
  const int i = x, j = y;
  const float s = x - i, t = y - j, *p = image + j * w + i;
  return (1 - t) * ((1 - s) * p[0] + s * p[1]) + t * ((1 - s) * p[w] + s * p[w + 1]);
}

// Images and signals.
__global__ void disparity_naive(const Byte* left, const Byte* right, Byte* out, int w, int h,
                                int radius, int range) {
  const int x = INDEX, y = ROW;
  int best = 1 << 30, shift = 0;
  for (int d = 0; d < range; d++) {
    int cost = 0;
    for (int v = y - radius; v <= y + radius; v++) {
      const int row = clamped(v, h) * w;
      for (int u = x - radius; u <= x + radius; u++)
        cost += abs(left[row + clamped(u, w)] - right[row + clamped(u - d, w)]);
    }
    if (cost < best) best = cost, shift = d;
  }
  out[y * w + x] = shift;
}
__global__ void disparity_shared(const Byte* left, const Byte* right, Byte* out, int w, int h) {
  __shared__ int l[20][20], r[20][44];
  const int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * 16 - 2, y0 = blockIdx.y * 16 - 2;
  for (int v = ty; v < 20; v += 16) {
    const int row = clamped(y0 + v, h) * w;
    for (int u = tx; u < 20; u += 16) l[v][u] = left[row + clamped(x0 + u, w)];
    for (int u = tx; u < 44; u += 16) r[v][u] = right[row + clamped(x0 + u - 24, w)];
  }
  __syncthreads();
  int best = 1 << 30, shift = 0;
  for (int d = 0; d < 24; d++) {
    int cost = 0;
    for (int v = ty; v < ty + 5; v++) {
      for (int u = 0; u < 5; u++) cost += abs(l[v][tx + u] - r[v][tx + u + 24 - d]);
    }
    if (cost < best) best = cost, shift = d;
  }
  out[ROW * w + INDEX] = shift;
}
__global__ void dct_direct(const Byte* in, float* out, int w) {
  const int u = threadIdx.x, v = threadIdx.y;
  const Byte* block = in + blockIdx.y * 8 * w + blockIdx.x * 8;
  float sum = 0;
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 8; x++) {
      sum += (block[y * w + x] - 128) * cosf((2 * x + 1) * u * kPi / 16) *
             cosf((2 * y + 1) * v * kPi / 16);
    }
  }
  out[ROW * w + INDEX] = sum * (u ? 0.5F : 0.353553F) * (v ? 0.5F : 0.353553F);
}
__global__ void dct_separable(const Byte* in, float* out, int w) {
  __shared__ float basis[8][8], block[8][8], rows[8][8];
  const int u = threadIdx.x, v = threadIdx.y;
  basis[v][u] = (v ? 0.5F : 0.353553F) * cosf((2 * u + 1) * v * kPi / 16);
  block[v][u] = in[ROW * w + INDEX] - 128;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += block[v][k] * basis[u][k];
  rows[v][u] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; k++) sum += rows[k][u] * basis[v][k];
  out[ROW * w + INDEX] = sum;
}
__global__ void demosaic(const unsigned short* raw, uchar3* rgb, int w, int h) {
  const int x = INDEX, y = ROW, i = y * w + x;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  const int own = raw[i] >> 8, across = (raw[i - 1] + raw[i + 1]) >> 9;
  const int along = (raw[i - w] + raw[i + w]) >> 9, green = (across + along) / 2;
  if (x % 2 != y % 2) {
    rgb[i] = y % 2 ? make_uchar3(along, own, across) : make_uchar3(across, own, along);
  } else {
    const int corner = (raw[i - w - 1] + raw[i - w + 1] + raw[i + w - 1] + raw[i + w + 1]) >> 10;
    rgb[i] = y % 2 ? make_uchar3(corner, green, own) : make_uchar3(own, green, corner);
  }
}
__global__ void canny_thin(const float* strength, const float* gx, const float* gy, Byte* edge,
                           int w, int h) {
  const int x = INDEX, y = ROW, i = y * w + x;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  float angle = atan2f(gy[i] - 0.5F, gx[i] - 0.5F) * 180 / kPi;
  if (angle < 0) angle += 180;
  const int step = angle < 22.5 || angle > 157.5 ? 1
                   : angle < 67.5                ? w + 1
                   : angle < 112.5               ? w
                                                 : w - 1;
  const float s = strength[i];
  edge[i] = s < 0.3F || s < strength[i - step] || s < strength[i + step] ? 0 : s > 0.7F ? 255 : 128;
}
__global__ void harris_response(const float* gx, const float* gy, float* out, int w, int h, int r) {
  const int x = INDEX, y = ROW;
  if (x < r || y < r || x >= w - r || y >= h - r) return;
  float xx = 0, xy = 0, yy = 0;
  for (int v = -r; v <= r; v++) {
    for (int u = -r; u <= r; u++) {
      const float a = gx[(y + v) * w + x + u], b = gy[(y + v) * w + x + u];
      xx += a * a, xy += a * b, yy += b * b;
    }
  }
  out[y * w + x] = xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy);
}
__global__ void nonlocal_means(const float* in, float* out, int w, int h, int search) {
  const int x = INDEX, y = ROW;
  const auto at = [&](int u, int v) { return in[clamped(v, h) * w + clamped(u, w)]; };
  float sum = 0, total = 0;
  for (int v = y - search; v <= y + search; v++) {
    for (int u = x - search; u <= x + search; u++) {
      float distance = 0;
      for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
          const float gap = at(x + i, y + j) - at(u + i, v + j);
          distance += gap * gap;
        }
      }
      const float weight = expf(-distance / 0.8F);
      sum += weight * at(u, v), total += weight;
    }
  }
  out[y * w + x] = sum / total;
}
__global__ void undistort_lens(const float* in, float* out, int w, int h, float focal) {
  const int x = INDEX, y = ROW;
  if (x >= w || y >= h) return;
  const float u = (x - w / 2.0F) / focal, v = (y - h / 2.0F) / focal, r2 = u * u + v * v;
  const float scale = focal * (1 - 0.25F * r2 + 0.06F * r2 * r2);
  out[y * w + x] = bilinear(in, w / 2.0F + u * scale, h / 2.0F + v * scale, w, h);
}
__global__ void backproject(const float* sinogram, float* image, int size, int angles, int bins) {
  const int x = INDEX, y = ROW;
  float sum = 0;
  for (int a = 0; a < angles; a++) {
    const float theta = a * kPi / angles;
    const float t = (x - size / 2.0F) * cosf(theta) + (y - size / 2.0F) * sinf(theta) + bins / 2.0F;
    const int bin = floorf(t);
    const float* row = sinogram + a * bins;
    if (bin >= 0 && bin < bins - 1) sum += row[bin] + (t - bin) * (row[bin + 1] - row[bin]);
  }
  image[y * size + x] = sum * kPi / angles;
}
__global__ void haar_level(const float* in, float* out, int w, int h) {
  const int x = INDEX, y = ROW;
  if (x >= w / 2 || y >= h / 2) return;
  const float* p = in + 2 * y * w + 2 * x;
  const float a = p[0], b = p[1], c = p[w], d = p[w + 1];
  out[y * w + x] = (a + b + c + d) / 2;
  out[y * w + x + w / 2] = (a - b + c - d) / 2;
  out[(y + h / 2) * w + x] = (a + b - c - d) / 2;
  out[(y + h / 2) * w + x + w / 2] = (a - b - c + d) / 2;
}
__global__ void biquad_channels(const float* in, float* out, int samples) {
  float z1 = 0, z2 = 0;
  for (int t = 0; t < samples; t++) {
    const float x = in[INDEX * samples + t], y = 0.0675F * x + z1;
    z1 = 0.135F * x + 1.143F * y + z2;
    z2 = 0.0675F * x - 0.413F * y;
    out[INDEX * samples + t] = y;
  }
}
__global__ void beamform(const short* echo, float* image, int elements, int samples) {
  const float x = INDEX * 0.15F, z = 5 + ROW * 0.1F;
  float sum = 0;
  for (int e = 0; e < elements; e++) {
    const float dx = x - e * 0.6F;
    const int t = (z + sqrtf(dx * dx + z * z)) / 1.54F * 40;
    if (t < samples) sum += echo[e * samples + t];
  }
  image[ROW * THREADS + INDEX] = 20 * log10f(fabsf(sum) + 1);
}
__global__ void spectrogram(const float* audio, float* power, int hop) {
  __shared__ float re[512], im[512];
  const int t = threadIdx.x;
  for (int i = t; i < 512; i += 256) {
    re[__brev(i) >> 23] = audio[blockIdx.x * hop + i] * (0.5F - 0.5F * cosf(2 * kPi * i / 511));
    im[i] = 0;
  }
  __syncthreads();
  for (int half = 1; half < 512; half *= 2) {
    const int k = t % half, i = t / half * 2 * half + k, j = i + half;
    float s, c;
    sincosf(-kPi * k / half, &s, &c);
    const float a = c * re[j] - s * im[j], b = s * re[j] + c * im[j];
    re[j] = re[i] - a, im[j] = im[i] - b;
    re[i] += a, im[i] += b;
    __syncthreads();
  }
  power[INDEX] = logf(re[t] * re[t] + im[t] * im[t] + 1e-9F);
}
__global__ void periodogram(const double* time, const double* flux, double* power, int n) {
  const double omega = 0.01 * (INDEX + 1);
  double yc = 0, ys = 0, cc = 0, ss = 0;
  for (int i = 0; i < n; i++) {
    const double c = cos(omega * time[i]), s = sin(omega * time[i]);
    yc += flux[i] * c, ys += flux[i] * s, cc += c * c, ss += s * s;
  }
  power[INDEX] = 0.5 * (yc * yc / cc + ys * ys / ss);
}

// Simulations.
__device__ void collide_and_stream(const float* in, float* out, int w, int h, int cell, int plane) {
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int x = INDEX, y = ROW;
  float f[9], rho = 0, u = 0, v = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = in[(y * w + x) * cell + q * plane];
    rho += f[q], u += cx[q] * f[q], v += cy[q] * f[q];
  }
  u /= rho, v /= rho;
  for (int q = 0; q < 9; q++) {
    const float weight = q == 0 ? 4.0F / 9 : q < 5 ? 1.0F / 9 : 1.0F / 36;
    const float cu = 3 * (cx[q] * u + cy[q] * v);
    const float rest = weight * rho * (1 + cu + 0.5F * cu * cu - 1.5F * (u * u + v * v));
    const int to = (y + cy[q] + h) % h * w + (x + cx[q] + w) % w;
    out[to * cell + q * plane] = f[q] + 1.7F * (rest - f[q]);
  }
}
__global__ void boltzmann_structs(const float* in, float* out, int w, int h) {
  collide_and_stream(in, out, w, h, 9, 1);
}
__global__ void boltzmann_planes(const float* in, float* out, int w, int h) {
  collide_and_stream(in, out, w, h, 1, w * h);
}
__global__ void conduction_z_fastest(const double* t, double* next, int n) {
  const int i = INDEX, j = ROW, k = blockIdx.z * blockDim.z + threadIdx.z, c = (i * n + j) * n + k;
  if (i < 1 || j < 1 || k < 1 || i > n - 2 || j > n - 2 || k > n - 2) return;
  next[c] =
      0.4 * t[c] + 0.1 * (t[c - 1] + t[c + 1] + t[c - n] + t[c + n] + t[c - n * n] + t[c + n * n]);
}
__global__ void conduction_marching(const double* t, double* next, int n) {
  const int k = INDEX, j = ROW;
  if (j < 1 || k < 1 || j > n - 2 || k > n - 2) return;
  double below = t[j * n + k], here = t[(n + j) * n + k];
  for (int i = 1; i < n - 1; i++) {
    const int c = (i * n + j) * n + k;
    const double above = t[c + n * n];
    next[c] = 0.4 * here + 0.1 * (t[c - 1] + t[c + 1] + t[c - n] + t[c + n] + below + above);
    below = here, here = above;
  }
}
struct Flock {
  float x = 0, y = 0, vx = 0, vy = 0;
  int count = 0;
  __device__ void see(float4 me, float4 other) {
    const float dx = other.x - me.x, dy = other.y - me.y, d = sqrtf(dx * dx + dy * dy);
    if (d > 0 && d < 0.06F) {
      x += dx, y += dy, vx += other.z, vy += other.w, count++;
      if (d < 0.015F) x -= dx / d, y -= dy / d;
    }
  }
  __device__ float2 steer() const {
    return make_float2((x + vx / 8) / max(count, 1), (y + vy / 8) / max(count, 1));
  }
};
__global__ void boids_naive(const float4* birds, float2* out, int n) {
  Flock flock;
  for (int j = 0; j < n; j++) flock.see(birds[INDEX], birds[j]);
  out[INDEX] = flock.steer();
}
__global__ void boids_tiled(const float4* birds, float2* out, int n) {
  __shared__ float4 tile[64];
  const float4 me = birds[INDEX];
  Flock flock;
  for (int start = 0; start < n; start += 64) {
    tile[threadIdx.x] = birds[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 64; j++) flock.see(me, tile[j]);
    __syncthreads();
  }
  out[INDEX] = flock.steer();
}
__device__ int shell_of(float3 a, float3 b) {  // below 100 in a periodic unit box
  float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  dx -= rintf(dx), dy -= rintf(dy), dz -= rintf(dz);
  return sqrtf(dx * dx + dy * dy + dz * dz) * 100;
}
__global__ void radial_global(const float3* atoms, unsigned long long* shells, int n) {
  const int i = INDEX;
  if (i >= n) return;
  for (int j = i + 1; j < n; j++) atomicAdd(&shells[shell_of(atoms[i], atoms[j])], 1);
}
__global__ void radial_block_per_atom(const float3* atoms, unsigned long long* shells, int n) {
  __shared__ unsigned local[100];
  const int i = blockIdx.x, t = threadIdx.x;
  if (t < 100) local[t] = 0;
  __syncthreads();
  for (int j = i + 1 + t; j < n; j += blockDim.x)
    atomicAdd(&local[shell_of(atoms[i], atoms[j])], 1);
  __syncthreads();
  if (t < 100 && local[t]) atomicAdd(&shells[t], local[t]);
}
__global__ void shallow_water(const float* h, const float* p, const float* q, float* out, int n) {
  const int x = INDEX, y = ROW, c = y * n + x, e = c + 1, w = c - 1, s = c + n, t = c - n;
  if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
  const auto mean = [&](const float* f) { return (f[e] + f[w] + f[s] + f[t]) / 4; };
  const auto push = [&](const float* f, int i) {
    return f[i] * f[i] / (h[i] + 1) + 4.9F * h[i] * h[i];
  };
  const auto shear = [&](int i) { return p[i] * q[i] / (h[i] + 1); };
  const float depth = mean(h) - 0.01F * (p[e] - p[w] + q[s] - q[t]);
  const float east = mean(p) - 0.01F * (push(p, e) - push(p, w) + shear(s) - shear(t));
  const float south = mean(q) - 0.01F * (push(q, s) - push(q, t) + shear(e) - shear(w));
  out[c] = depth, out[n * n + c] = east, out[2 * n * n + c] = south;
}
__global__ void advect_smoke(const float* smoke, const float* u, const float* v, float* out,
                             int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  out[i] = 0.99F * bilinear(smoke, x - 6 * (u[i] - 0.5F), y - 6 * (v[i] - 0.5F), n, n);
}
__global__ void seismic_step(const float* p, const float* old, const float* speed, float* next,
                             int n) {
  const float taps[5] = {-2.8472F, 1.6F, -0.2F, 0.0254F, -0.0018F};
  const int x = INDEX, y = ROW, i = y * n + x;
  if (x < 4 || y < 4 || x >= n - 4 || y >= n - 4) return;
  float sum = 2 * taps[0] * p[i];
  for (int k = 1; k < 5; k++) sum += taps[k] * (p[i - k] + p[i + k] + p[i - k * n] + p[i + k * n]);
  next[i] = 2 * p[i] - old[i] + 0.1F * speed[i] * speed[i] * sum;
}
__global__ void traffic_rings(int* travelled, int steps) {
  extern __shared__ int position[];
  const int car = threadIdx.x, road = blockDim.x * (2 + blockIdx.x % 10);
  unsigned state = seed_of(INDEX);
  int speed = 0, total = 0;
  position[car] = car * road / blockDim.x;
  for (int t = 0; t < steps; t++) {
    __syncthreads();
    const int gap = (position[(car + 1) % blockDim.x] - position[car] - 1 + road) % road;
    speed = min(min(speed + 1, 5), gap);
    if (speed > 0 && uniform(state) < 0.3F) speed--;
    __syncthreads();
    position[car] = (position[car] + speed) % road;
    total += speed;
  }
  travelled[INDEX] = total;
}
__global__ void wildfire(const Byte* land, Byte* next, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (x >= n || y >= n) return;
  unsigned state = seed_of(i);
  int cell = land[i];  // bare below 96, burning from 248, otherwise a tree
  if (cell >= 248) {
    cell = 0;
  } else if (cell >= 96) {
    for (int v = max(y - 1, 0); v <= min(y + 1, n - 1); v++) {
      for (int u = max(x - 1, 0); u <= min(x + 1, n - 1); u++) {
        if (land[v * n + u] >= 248 && uniform(state) < 0.6F) cell = 255;
      }
    }
  } else if (uniform(state) < 0.01F) {
    cell = 96;
  }
  next[i] = cell;
}
__global__ void sandpile(const unsigned* grains, unsigned* next, int* unstable, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  const auto at = [&](int j) { return grains[j] % 6; };
  unsigned sum = at(i) % 4;
  if (x > 0) sum += at(i - 1) / 4;
  if (x < n - 1) sum += at(i + 1) / 4;
  if (y > 0) sum += at(i - n) / 4;
  if (y < n - 1) sum += at(i + n) / 4;
  next[i] = sum;
  if (sum >= 4) atomicOr(unstable, 1);
}
__global__ void plasma_push(const double* x, const double* v, const double* field, double2* next,
                            double* charge, int cells, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const double at = x[i] * cells, part = at - floor(at);
  const int cell = at;
  const double speed = v[i] - 0.1 * ((1 - part) * field[cell] + part * field[(cell + 1) % cells]);
  const double moved = fmod(at + speed + cells, static_cast<double>(cells));
  const int to = moved;
  next[i] = make_double2(moved / cells, speed);
  atomicAdd(&charge[to], 1 - (moved - to));
  atomicAdd(&charge[(to + 1) % cells], moved - to);
}
__global__ void hodgkin_huxley(const float* current, int* spikes, int steps, float dt) {
  float v = -65, m = 0.05F, h = 0.6F, n = 0.32F;
  int count = 0;
  for (int t = 0; t < steps; t++) {
    m += dt *
         (0.1F * (v + 40) / (1 - expf(-(v + 40) / 10)) * (1 - m) - 4 * expf(-(v + 65) / 18) * m);
    h += dt * (0.07F * expf(-(v + 65) / 20) * (1 - h) - h / (1 + expf(-(v + 35) / 10)));
    n += dt *
         (0.01F * (v + 55) / (1 - expf(-(v + 55) / 10)) * (1 - n) - expf(-(v + 65) / 80) * n / 8);
    const float ions =
        120 * m * m * m * h * (v - 50) + 36 * powf(n, 4) * (v + 77) + 0.3F * (v + 54);
    const float next = v + dt * (20 * current[INDEX] - ions);
    count += v < 0 && next >= 0;
    v = next;
  }
  spikes[INDEX] = count;
}
__global__ void epidemic_sweep(const double* contact, double* infected, int days) {
  double s = 0.999, e = 0, i = 0.001;
  for (int day = 0; day < days; day++) {
    for (int part = 0; part < 4; part++) {
      const double exposed = contact[INDEX] * s * i / 4, ill = e / 20.8, recovered = i / 28;
      s -= exposed, e += exposed - ill, i += ill - recovered;
    }
    infected[INDEX * days + day] = i;
  }
}

// Monte Carlo, finance and numerical methods.
template <class Real>
__device__ Real knock_out_payoff(int steps) {
  unsigned state = seed_of(INDEX);
  const Real dt = Real{1} / steps;
  Real price = 100;
  for (int t = 0; t < steps; t++) {
    const Real a = uniform(state), b = uniform(state), z = sqrt(-2 * log(a)) * cos(2 * kPi * b);
    price *= exp(0.03F * dt + 0.2F * sqrt(dt) * z);
    if (price < 85) return 0;
  }
  return price > 100 ? price - 100 : 0;
}
__global__ void barrier_doubles(double* total, int steps) {
  atomicAdd(total, knock_out_payoff<double>(steps));
}
__global__ void barrier_floats(float* total, int steps) {
  const float sum = warp_sum(knock_out_payoff<float>(steps));
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void neutron_slab(unsigned* fates, int histories, float thickness) {
  unsigned state = seed_of(INDEX);
  for (int k = 0; k < histories; k++) {
    float x = 0, mu = 1;
    int fate = 0;
    for (int hit = 0; hit < 1000; hit++) {
      x -= mu * logf(uniform(state));
      if (x < 0 || x > thickness) fate = x < 0 ? 1 : 2;
      if (fate || uniform(state) < 0.1F) break;
      mu = 2 * uniform(state) - 1;
    }
    atomicAdd(&fates[fate], 1);
  }
}
__global__ void bootstrap_means(const float* sample, float* means, int n) {
  unsigned state = seed_of(INDEX);
  double sum = 0;
  for (int k = 0; k < n; k++) {
    state = state * 1664525U + 1013904223U;
    sum += sample[(state >> 8) % n];
  }
  means[INDEX] = sum / n;
}
__global__ void drawdown(const float* returns, float* worst, int days, int funds) {
  const int fund = INDEX;
  if (fund >= funds) return;
  float value = 1, peak = 1, loss = 0;
  for (int day = 0; day < days; day++) {
    value *= 0.98F + 0.04F * returns[day * funds + fund];
    peak = fmaxf(peak, value);
    loss = fmaxf(loss, (peak - value) / peak);
  }
  worst[fund] = loss;
}
__global__ void kepler_orbits(const double* phase, const double* shape, double2* at, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const double mean = 2 * M_PI * phase[i], e = 0.9 * shape[i];
  double angle = e < 0.8 ? mean : M_PI;
  for (int k = 0; k < 30; k++) {
    const double step = (angle - e * sin(angle) - mean) / (1 - e * cos(angle));
    angle -= step;
    if (fabs(step) < 1e-12) break;
  }
  at[i] = make_double2(cos(angle) - e, sqrt(1 - e * e) * sin(angle));
}
__global__ void cholesky_trailing(const double* a, double* next, int n, int k) {
  const int i = k + 1 + ROW, j = k + 1 + INDEX;
  if (i < n && j <= i) next[i * n + j] = a[i * n + j] - a[i * n + k] * a[j * n + k];
}

// Clustering and graphs.
__device__ int closest(const float* point, const float* centres, int k, int d) {
  int best = 0;
  float least = INFINITY;
  for (int c = 0; c < k; c++) {
    float sum = 0;
    for (int j = 0; j < d; j++)
      sum += (point[j] - centres[c * d + j]) * (point[j] - centres[c * d + j]);
    if (sum < least) least = sum, best = c;
  }
  return best;
}
__global__ void kmeans_global(const float* points, const float* centres, float* sums, int k,
                              int d) {
  const float* point = points + INDEX * d;
  const int c = closest(point, centres, k, d);
  for (int j = 0; j <= d; j++) atomicAdd(&sums[c * (d + 1) + j], j < d ? point[j] : 1);
}
__global__ void kmeans_shared(const float* points, const float* centres, float* sums, int k,
                              int d) {
  extern __shared__ float cached[];
  float* partial = cached + k * d;
  for (int i = threadIdx.x; i < k * d; i += blockDim.x) cached[i] = centres[i];
  for (int i = threadIdx.x; i < k * (d + 1); i += blockDim.x) partial[i] = 0;
  __syncthreads();
  const float* point = points + INDEX * d;
  const int c = closest(point, cached, k, d);
  for (int j = 0; j <= d; j++) atomicAdd(&partial[c * (d + 1) + j], j < d ? point[j] : 1);
  __syncthreads();
  for (int i = threadIdx.x; i < k * (d + 1); i += blockDim.x) atomicAdd(&sums[i], partial[i]);
}
__global__ void mixture_weights(const float2* points, const float4* parts, float* weight, int k) {
  const float2 p = points[INDEX];
  float total = 0;
  for (int c = 0; c < k; c++) {
    const float dx = p.x - parts[c].x, dy = p.y - parts[c].y, variance = 0.05F + parts[c].z;
    const float density = parts[c].w * expf(-(dx * dx + dy * dy) / (2 * variance)) / variance;
    weight[INDEX * k + c] = density;
    total += density;
  }
  for (int c = 0; c < k; c++) weight[INDEX * k + c] /= total;
}
__global__ void dbscan_lists(const float2* points, int* lists, int n, float reach) {
  const int i = INDEX;
  if (i >= n) return;
  int count = 0;
  for (int j = 0; j < n; j++) {
    const float dx = points[i].x - points[j].x, dy = points[i].y - points[j].y;
    if (dx * dx + dy * dy < reach * reach && count < 63) lists[i * 64 + ++count] = j;
  }
  lists[i * 64] = count;
}
struct Graph {  // undirected, with sorted neighbours
  int n, *first, *to;
  __device__ int degree(int v) const { return first[v + 1] - first[v]; }
};
__global__ void pagerank_push(Graph g, const float* rank, float* next) {
  const int v = INDEX;
  if (v >= g.n) return;
  const float share = 0.85F * rank[v] / g.degree(v);
  for (int e = g.first[v]; e < g.first[v + 1]; e++) atomicAdd(&next[g.to[e]], share);
}
__global__ void pagerank_pull(Graph g, const float* rank, float* next) {
  const int v = INDEX;
  if (v >= g.n) return;
  float sum = 0;
  for (int e = g.first[v]; e < g.first[v + 1]; e++) sum += rank[g.to[e]] / g.degree(g.to[e]);
  next[v] += 0.85F * sum;
}
__global__ void pagerank_warps(Graph g, const float* rank, float* next) {
  const int v = INDEX / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int e = g.first[v] + lane; e < g.first[v + 1]; e += 32)
    sum += rank[g.to[e]] / g.degree(g.to[e]);
  sum = warp_sum(sum);
  if (lane == 0) next[v] += 0.85F * sum;
}
__global__ void friends_in_common(Graph g, const int* from, int* common, int edges) {
  const int e = INDEX;
  if (e >= edges || from[e] > g.to[e]) return;
  int i = g.first[from[e]], j = g.first[g.to[e]], count = 0;
  while (i < g.first[from[e] + 1] && j < g.first[g.to[e] + 1]) {
    const int a = g.to[i], b = g.to[j];
    count += a == b, i += a <= b, j += b <= a;
  }
  common[e] = count;
}
__global__ void colouring_round(Graph g, const unsigned* priority, int* colour, int round) {
  const int v = INDEX;
  if (v >= g.n) return;
  for (int e = g.first[v]; e < g.first[v + 1]; e++) {
    if (priority[g.to[e]] > priority[v]) return;
  }
  colour[v] = round;
}
__global__ void tour_lengths(const unsigned* tours, const float* distance, float* out, int cities) {
  const unsigned* tour = tours + INDEX * cities;
  float length = 0;
  for (int k = 0; k < cities; k++)
    length += distance[tour[k] % cities * cities + tour[(k + 1) % cities] % cities];
  out[INDEX] = length;
}

// Sequences.
__device__ int base_code(char c) { return c == 'A' ? 0 : c == 'C' ? 1 : c == 'G' ? 2 : 3; }
__global__ void kmers_each(const char* dna, unsigned* counts, int n, int k) {
  const int i = INDEX;
  if (i + k > n) return;
  int code = 0;
  for (int j = 0; j < k; j++) code = code * 4 + base_code(dna[i + j]);
  atomicAdd(&counts[code], 1);
}
__global__ void kmers_rolling(const char* dna, unsigned* counts, int n, int k, int chunk) {
  const int start = INDEX * chunk;
  int code = 0;
  for (int i = start; i < min(start + chunk + k - 1, n); i++) {
    code = (code * 4 + base_code(dna[i])) & ((1 << 2 * k) - 1);
    if (i >= start + k - 1) atomicAdd(&counts[code], 1);
  }
}
__global__ void align_threads(const char* reads, const char* query, int* score, int length) {
  int row[65] = {}, best = 0;
  for (int i = 0; i < length; i++) {
    const char base = reads[INDEX * length + i];
    int diagonal = 0;
    for (int j = 1; j <= length; j++) {
      const int match = diagonal + (base == query[j - 1] ? 2 : -1);
      diagonal = row[j];
      row[j] = max(max(match, 0), max(row[j], row[j - 1]) - 2);
      best = max(best, row[j]);
    }
  }
  score[INDEX] = best;
}
__global__ void align_wavefront(const char* reads, const char* query, int* score, int length) {
  __shared__ int wave[3][65];
  const int j = threadIdx.x + 1;
  for (int k = threadIdx.x; k < 3 * 65; k += blockDim.x) wave[k / 65][k % 65] = 0;
  __syncthreads();
  int best = 0;
  for (int d = 2; d <= 2 * length; d++) {
    const int i = d - j, *last = wave[(d - 1) % 3];
    if (i >= 1 && i <= length) {
      const bool same = reads[blockIdx.x * length + i - 1] == query[j - 1];
      const int match = wave[(d - 2) % 3][j - 1] + (same ? 2 : -1);
      wave[d % 3][j] = max(max(match, 0), max(last[j], last[j - 1]) - 2);
      best = max(best, wave[d % 3][j]);
    }
    __syncthreads();
  }
  atomicMax(&score[blockIdx.x], best);
}
__global__ void primer_sites(const char* dna, const char* primer, Byte* hit, int n, int length) {
  for (int i = INDEX; i + length <= n; i += THREADS) {
    int wrong = 0;
    for (int j = 0; j < length && wrong <= 2; j++) wrong += dna[i + j] != primer[j];
    hit[i] = wrong <= 2;
  }
}
__global__ void translate_codons(const char* dna, const char* table, char* protein, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const char* c = dna + 3 * i;
  protein[i] = table[16 * base_code(c[0]) + 4 * base_code(c[1]) + base_code(c[2])];
}

// Rendering.
constexpr int kBalls = 40;
__constant__ float4 constant_balls[kBalls];
__device__ void shade_balls(const float4* balls, uchar4* image, int w, int h) {
  const float u = (INDEX - w / 2.0F) / h, v = (ROW - h / 2.0F) / h, z = rsqrtf(u * u + v * v + 1);
  float nearest = INFINITY, light = 0.1F;
  for (int k = 0; k < kBalls; k++) {
    const float4 b = balls[k];
    const float along = (b.x * u + b.y * v + b.z) * z;
    const float gap = along * along - (b.x * b.x + b.y * b.y + b.z * b.z) + b.w * b.w;
    if (gap < 0) continue;
    const float t = along - sqrtf(gap);
    if (t < nearest) nearest = t, light = __saturatef((b.z - t * z) / b.w);
  }
  image[ROW * w + INDEX] = make_uchar4(255 * light, 200 * light, 120 * light, 255);
}
__global__ void raytrace_global(const float4* balls, uchar4* image, int w, int h) {
  shade_balls(balls, image, w, h);
}
__global__ void raytrace_constant(uchar4* image, int w, int h) {
  shade_balls(constant_balls, image, w, h);
}
__global__ void raymarch_torus(float* image, int w, int h) {
  const float u = (INDEX - w / 2.0F) / h, v = (h / 2.0F - ROW) / h - 0.3F;
  const float norm = rsqrtf(u * u + v * v + 1);
  float t = 0;
  int step = 0;
  for (; step < 64 && t < 30; step++) {
    const float x = t * u * norm, y = 2 + t * v * norm, z = t * norm - 4;
    const float ring = sqrtf(x * x + z * z) - 1.2F;
    const float d = fminf(y, sqrtf(ring * ring + (y - 0.7F) * (y - 0.7F)) - 0.4F);
    if (d < 0.001F) break;
    t += d;
  }
  image[ROW * w + INDEX] = expf(-0.1F * t) * (1 - step / 64.0F);
}
__global__ void terrain_noise(float* height, int octaves) {
  float x = INDEX / 200.0F, y = ROW / 200.0F, amplitude = 1, sum = 0;
  for (int k = 0; k < octaves; k++, x *= 2, y *= 2, amplitude /= 2) {
    const int i = x, j = y;
    const auto at = [&](int u, int v) { return seed_of((j + v) * 7919 + i + u) / 4294967296.0F; };
    const auto ease = [](float t) { return t * t * (3 - 2 * t); };
    const float s = ease(x - i), t = ease(y - j);
    const float top = at(0, 0) + s * (at(1, 0) - at(0, 0)),
                low = at(0, 1) + s * (at(1, 1) - at(0, 1));
    sum += amplitude * (top + t * (low - top));
  }
  height[ROW * THREADS + INDEX] = sum;
}
__global__ void rasterise(const float* triangles, unsigned* depth, int size) {
  const float* t = triangles + 7 * INDEX;
  const float x0 = t[0] * (size - 20), y0 = t[1] * (size - 20);
  const float ax = 16 * t[2], ay = 16 * t[3], bx = 16 * t[4], by = 16 * t[5];
  const float area = ax * by - ay * bx;
  for (int y = y0; y <= y0 + fmaxf(ay, by); y++) {
    for (int x = x0; x <= x0 + fmaxf(ax, bx); x++) {
      const float p = ((x - x0) * by - (y - y0) * bx) / area,
                  q = ((y - y0) * ax - (x - x0) * ay) / area;
      if (p >= 0 && q >= 0 && p + q <= 1)
        atomicMax(&depth[y * size + x], (t[6] + 0.01F * p) * 1e6F);
    }
  }
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  constexpr int kM = 1 << 20, kNodes = 60000, kCells = 1024 * 400;
  std::vector<void*> owned;
  const auto upload = [&](const auto& values) {
    size_t i = 0;
    auto* device = Bench::upload<std::decay_t<decltype(values[0])>>(values.size(),
                                                                    [&] { return values[i++]; });
    owned.push_back(device);
    return device;
  };
  std::mt19937 engine(11);
  const auto unit = [&] { return (engine() >> 8) / 16777216.0F; };

  std::vector<float> structs(9 * kCells), planes(9 * kCells);
  for (int i = 0; i < 9 * kCells; i++)
    planes[i % 9 * kCells + i / 9] = structs[i] = 0.1F + unit() / 50;
  std::vector<char> bases(6 * kM);
  for (char& base : bases) base = "ACGT"[engine() % 4];
  std::vector<float4> scene(kBalls);
  for (float4& ball : scene)
    ball = {10 * unit() - 5, 6 * unit() - 3, 6 + 6 * unit(), 0.2F + unit() / 2};
  cudaMemcpyToSymbol(constant_balls, scene.data(), kBalls * sizeof(float4));
  std::vector<std::vector<int>> neighbours(kNodes);
  for (int v = 1; v < kNodes;
       v++) {  // Newcomers link to earlier nodes, so that the oldest are hubs.
    for (int k = 0; k < 6; k++) {
      const int other = engine() % v;
      if (std::count(neighbours[v].begin(), neighbours[v].end(), other)) continue;
      neighbours[v].push_back(other);
      neighbours[other].push_back(v);
    }
  }
  std::vector<int> first{0}, from, to;
  for (int v = 0; v < kNodes; v++) {
    std::sort(neighbours[v].begin(), neighbours[v].end());
    for (int other : neighbours[v]) from.push_back(v), to.push_back(other);
    first.push_back(to.size());
  }
  const Graph graph{kNodes, upload(first), upload(to)};
  const int edges = to.size(), *sources = upload(from);
  const float *by_cell = upload(structs), *by_plane = upload(planes);
  const char* dna = upload(bases);
  const float4* balls = upload(scene);

  const float *a = bench.in, *b = a + 4 * kM, *c = a + 8 * kM;
  const auto* pairs = reinterpret_cast<const float2*>(a);
  const auto* triples = reinterpret_cast<const float3*>(a);
  const auto* quads = reinterpret_cast<const float4*>(b);
  const double *d = bench.doubles, *e = d + 4 * kM;
  const unsigned* random = bench.random;
  const auto* bytes = reinterpret_cast<const Byte*>(random);
  // Accumulators lie beyond what any other kernel writes.
  float *out = bench.out, *sums = out + 12 * kM;
  double* wide_sums = bench.out_as<double>() + 13 * kM / 2;
  unsigned* counts = bench.out_as<unsigned>() + 14 * kM;
  int* ints = bench.out_as<int>();
  auto* doubles = bench.out_as<double>();
  auto* pixels = bench.out_as<Byte>();
  auto* shells = bench.out_as<unsigned long long>();
  const dim3 small(8, 8), square(16, 16), wide(32, 8), large(32, 32);

  RUN(disparity_naive, dim3(20, 15), square, bytes, bytes + kM, pixels, 320, 240, 2, 24);
  RUN(disparity_shared, dim3(20, 15), square, bytes, bytes + kM, pixels, 320, 240);
  RUN(dct_direct, dim3(80, 60), small, bytes, out, 640);
  RUN(dct_separable, dim3(80, 60), small, bytes, out, 640);
  RUN(demosaic, dim3(81, 243), wide, reinterpret_cast<const unsigned short*>(random),
      bench.out_as<uchar3>(), 2592, 1944);
  RUN(canny_thin, dim3(120, 68), square, a, b, c, pixels, 1920, 1080);
  RUN(harris_response, dim3(32, 24), large, a, b, out, 1024, 768, 3);
  RUN(nonlocal_means, dim3(16, 16), square, a, out, 256, 256, 5);
  RUN(undistort_lens, dim3(128, 96), square, a, out, 2048, 1536, 1400);
  RUN(backproject, dim3(16, 16), square, a, out, 256, 180, 367);
  RUN(haar_level, dim3(60, 135), wide, a, out, 3840, 2160);
  RUN(biquad_channels, 8, 64, a, out, 2000);
  RUN(beamform, dim3(2, 500), 128, reinterpret_cast<const short*>(random), out, 64, 3000);
  RUN(spectrogram, 1720, 256, a, out, 128);
  RUN(periodogram, 40, 256, d, e, doubles, 300);
  RUN(boltzmann_structs, dim3(64, 25), square, by_cell, out, 1024, 400);
  RUN(boltzmann_planes, dim3(8, 400), 128, by_plane, out, 1024, 400);
  RUN(conduction_z_fastest, dim3(18, 18, 18), dim3(8, 8, 8), d, doubles, 144);
  RUN(conduction_marching, dim3(5, 36), dim3(32, 4), d, doubles, 144);
  RUN(boids_naive, 8, 256, quads, bench.out_as<float2>(), 2048);
  RUN(boids_tiled, 32, 64, quads, bench.out_as<float2>(), 2048);
  RUN(radial_global, 12, 128, triples, shells, 1500);
  RUN(radial_block_per_atom, 1500, 128, triples, shells, 1500);
  RUN(shallow_water, dim3(63, 63), square, a, b, c, out, 1000);
  RUN(advect_smoke, dim3(40, 40), large, a, b, c, out, 1280);
  RUN(seismic_step, dim3(63, 125), dim3(32, 16), a, b, c, out, 2000);
  RUN_SHARED(traffic_rings, 100, 200, 200 * sizeof(int), ints, 500);
  RUN(wildfire, dim3(75, 75), square, bytes, pixels, 1200);
  RUN(sandpile, dim3(24, 96), wide, random, bench.out_as<unsigned>(), ints + kM, 768);
  RUN(plasma_push, 1954, 256, d, e, e + kM, bench.out_as<double2>(), wide_sums, 1024, 500000);
  RUN(hodgkin_huxley, 32, 128, a, ints, 400, 0.01F);
  RUN(epidemic_sweep, 100, 100, d, doubles, 180);
  RUN(barrier_doubles, 200, 256, wide_sums, 52);
  RUN(barrier_floats, 200, 256, sums, 52);
  RUN(neutron_slab, 128, 256, counts, 10, 5);
  RUN(bootstrap_means, 40, 250, a, out, 1500);
  RUN(drawdown, 20, 256, a, out, 1260, 5000);
  RUN(kepler_orbits, 782, 512, d, e, bench.out_as<double2>(), 400000);
  RUN(cholesky_trailing, dim3(119, 119), square, d, doubles, 2000, 100);
  RUN(kmeans_global, 400, 256, a, b, sums, 10, 6);
  RUN_SHARED(kmeans_shared, 400, 256, 130 * sizeof(float), a, b, sums, 10, 6);
  RUN(mixture_weights, 1200, 256, pairs, quads, out, 8);
  RUN(dbscan_lists, 32, 128, pairs, ints, 4000, 0.03F);
  RUN(pagerank_push, 235, 256, graph, a, sums);
  RUN(pagerank_pull, 235, 256, graph, a, sums);
  RUN(pagerank_warps, kNodes / 8, 256, graph, a, sums);
  RUN(friends_in_common, (edges + 255) / 256, 256, graph, sources, ints, edges);
  RUN(colouring_round, 59, 1024, graph, random, ints, 1);
  RUN(tour_lengths, 64, 128, random, a, out, 280);
  RUN(kmers_each, 7813, 256, dna, counts, 2000000, 8);
  RUN(kmers_rolling, 245, 128, dna, counts, 2000000, 8, 64);
  RUN(align_threads, 32, 64, dna, dna + kM, ints, 64);
  RUN(align_wavefront, 2048, 64, dna, dna + kM, ints, 64);
  RUN(primer_sites, 512, 256, dna, dna + 5 * kM, pixels, 3000000, 20);
  RUN(translate_codons, 3907, 512, dna, dna + kM, bench.out_as<char>(), 2000000);
  RUN(raytrace_global, dim3(50, 37), square, balls, bench.out_as<uchar4>(), 800, 592);
  RUN(raytrace_constant, dim3(50, 37), square, bench.out_as<uchar4>(), 800, 592);
  RUN(raymarch_torus, dim3(120, 68), small, out, 960, 544);
  RUN(terrain_noise, dim3(64, 64), square, out, 6);
  RUN(rasterise, 235, 128, a, counts, 1024);
  for (void* device : owned) cudaFree(device);
  return bench.finish();
}
