// Simulations and other term projects, whose times played no part in making the model.
// Those that share a first word do one job.
#include "bench.h"

constexpr int kM = 1 << 20, kBalls = 24;
constexpr float kPi = 3.14159265F;
__constant__ float3 constant_balls[kBalls];

__device__ float uniform(unsigned& state) {
  state = state * 1664525U + 1013904223U;
  return (state >> 8) / 16777216.0F;
}
__device__ float normal(unsigned& state) {
  const float radius = sqrtf(-2 * logf(1 - uniform(state)));
  return radius * cosf(2 * kPi * uniform(state));
}
template <class T>
__device__ T laplacian(const T* u, int i, int width) {
  return u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i];
}
__device__ bool interior(int x, int y, int n) { return x > 0 && y > 0 && x < n - 1 && y < n - 1; }
// For blocks of 256 threads.
__device__ double block_total(double value) {
  __shared__ double part[256];
  part[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    __syncthreads();
  }
  return part[0];
}

// Fields on grids.
__global__ void cooling_cells(const double* u, double* next, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (interior(x, y, n)) next[i] = u[i] + 0.2 * laplacian(u, i, n);
}
__global__ void cooling_rows(const double* u, double* next, int n) {
  const int y = INDEX + 1;
  if (y >= n - 1) return;
  for (int i = y * n + 1; i < y * n + n - 1; ++i) next[i] = u[i] + 0.2 * laplacian(u, i, n);
}
__global__ void cooling_tile(const double* u, double* next, int n) {
  __shared__ double tile[18 * 18];
  const int x = INDEX, y = ROW, i = y * n + x, t = (threadIdx.y + 1) * 18 + threadIdx.x + 1;
  tile[t] = u[i];
  if (threadIdx.x == 0 && x > 0) tile[t - 1] = u[i - 1];
  if (threadIdx.x == 15 && x < n - 1) tile[t + 1] = u[i + 1];
  if (threadIdx.y == 0 && y > 0) tile[t - 18] = u[i - n];
  if (threadIdx.y == 15 && y < n - 1) tile[t + 18] = u[i + n];
  __syncthreads();
  if (interior(x, y, n)) next[i] = tile[t] + 0.2 * laplacian(tile, t, 18);
}
__global__ void ripple_swapped(const float* u, const float* old, float* next, int n) {
  const int y = INDEX, x = ROW, i = y * n + x;
  if (interior(x, y, n)) next[i] = 0.995F * (2 * u[i] - old[i] + 0.25F * laplacian(u, i, n));
}
__global__ void ripple_flat(const float* u, const float* old, float* next, int n) {
  const int i = INDEX;
  if (!interior(i % n, i / n, n)) return;
  next[i] = 0.995F * (2 * u[i] - old[i] + 0.25F * laplacian(u, i, n));
}
__global__ void burgers_upwind(const double* u, double* next, double dt, double dx, int n) {
  const int i = INDEX;
  if (i < 1 || i >= n - 1) return;
  const double viscous = 0.07 * dt / (dx * dx) * (u[i + 1] - 2 * u[i] + u[i - 1]);
  next[i] = u[i] - u[i] * dt / dx * (u[i] - u[i - 1]) + viscous;
}
__device__ float3 gas_flux(float3 q) {
  const float speed = q.y / (q.x + 1), pressure = 0.4F * (q.z + 2 - 0.5F * q.y * speed);
  return {q.y, q.y * speed + pressure, (q.z + 2 + pressure) * speed};
}
__global__ void shock_tube(const float3* q, float3* next, float k, int n) {
  const int i = INDEX;
  if (i >= n) return;
  const float3 l = q[max(i - 1, 0)], r = q[min(i + 1, n - 1)], f = gas_flux(l), g = gas_flux(r);
  next[i] = {(l.x + r.x) / 2 - k * (g.x - f.x), (l.y + r.y) / 2 - k * (g.y - f.y),
             (l.z + r.z) / 2 - k * (g.z - f.z)};
}
__global__ void cavity_momentum(const float* u, const float* v, const float* p, float* next,
                                float h, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (!interior(x, y, n)) return;
  const float du = u[i] * (u[i] - u[i - 1]) + v[i] * (u[i] - u[i - n]) + (p[i + 1] - p[i - 1]) / 2;
  const float dv = u[i] * (v[i] - v[i - 1]) + v[i] * (v[i] - v[i - n]) + (p[i + n] - p[i - n]) / 2;
  next[i] = u[i] + 1e-4F * (0.1F * laplacian(u, i, n) / (h * h) - du / h);
  next[n * n + i] = v[i] + 1e-4F * (0.1F * laplacian(v, i, n) / (h * h) - dv / h);
}
__global__ void divergence_of_flow(const float3* v, float* out, int n) {
  const int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (!interior(x, y, n) || z < 1 || z >= n - 1) return;
  const float in_plane = v[i + 1].x - v[i - 1].x + v[i + n].y - v[i - n].y;
  out[i] = 0.5F * (in_plane + v[i + n * n].z - v[i - n * n].z);
}
__global__ void walls_insulated(float* u, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (y > 0 && y < n - 1 && (x == 0 || x == n - 1)) u[i] = u[x == 0 ? i + 1 : i - 1];
  if (y == 0 || y == n - 1) u[i] = y == 0 ? 100 : 0;
}
__global__ void schrodinger_phase(const double2* psi, const double* v, double2* next, double dt) {
  const int i = INDEX;
  const double2 z = psi[i];
  const double angle = -dt * (v[i] + z.x * z.x + z.y * z.y);
  next[i] = {z.x * cos(angle) - z.y * sin(angle), z.x * sin(angle) + z.y * cos(angle)};
}
__global__ void rod_in_one_block(const float* start, float* out, int steps) {
  extern __shared__ float rod[];
  const int i = threadIdx.x, n = blockDim.x;
  rod[i] = start[i];
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const float change = i > 0 && i < n - 1 ? rod[i - 1] - 2 * rod[i] + rod[i + 1] : 0;
    __syncthreads();
    rod[i] += 0.4F * change;
  }
  out[i] = rod[i];
}

// Automata and agents.
__global__ void conway_modulo(const unsigned char* cells, unsigned char* next, int n) {
  const int x = INDEX, y = ROW;
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      if (dx != 0 || dy != 0) alive += cells[(y + dy + n) % n * n + (x + dx + n) % n];
  next[y * n + x] = alive == 3 || (alive == 2 && cells[y * n + x]);
}
__global__ void conway_tile(const unsigned char* cells, unsigned char* next, int n) {
  __shared__ unsigned char tile[32][32];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * 30 + tx - 1, y = blockIdx.y * 30 + ty - 1;
  tile[ty][tx] = cells[(y + n) % n * n + (x + n) % n];
  __syncthreads();
  if (!interior(tx, ty, 32)) return;
  int alive = -tile[ty][tx];
  for (int r = ty - 1; r <= ty + 1; ++r) alive += tile[r][tx - 1] + tile[r][tx] + tile[r][tx + 1];
  next[y * n + x] = alive == 3 || (alive == 2 && tile[ty][tx]);
}
__global__ void wolfram_rule(const unsigned char* cells, unsigned char* next, int rule, int n) {
  for (int i = INDEX + 1; i < n - 1; i += THREADS)
    next[i] = rule >> (4 * cells[i - 1] + 2 * cells[i] + cells[i + 1]) & 1;
}
__global__ void schelling_movers(const unsigned char* kind, int* movers, unsigned* count, int n) {
  const int x = INDEX, y = ROW;
  int alike = 0;
  for (int r = max(y - 2, 0); r <= min(y + 2, n - 1); ++r)
    for (int c = max(x - 2, 0); c <= min(x + 2, n - 1); ++c)
      alike += kind[r * n + c] == kind[y * n + x];
  if (alike < 11) movers[atomicAdd(count, 1) % (n * n)] = y * n + x;
}
__global__ void slime_agents(const float3* agents, const float* scent, float3* next, float* trail,
                             int n) {
  const float3 a = agents[INDEX];
  float best = -1, heading = 0;
  for (int side = -1; side <= 1; ++side) {
    const float angle = 2 * kPi * a.z + 0.4F * side;
    const int x = a.x * n + 9 * cosf(angle) + n, y = a.y * n + 9 * sinf(angle) + n;
    const float smell = scent[y % n * n + x % n];
    if (smell > best) best = smell, heading = angle;
  }
  next[INDEX] = {a.x + cosf(heading) / n, a.y + sinf(heading) / n, heading / (2 * kPi)};
  atomicAdd(&trail[static_cast<int>(a.y * n) * n + static_cast<int>(a.x * n)], 1.0F);
}

// Particles and differential equations.
__device__ void attract(float4 me, float4 other, float3& sum) {
  const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
  const float r = sqrtf(dx * dx + dy * dy + dz * dz + 1e-4F), pull = other.w / (r * r * r);
  sum = {sum.x + pull * dx, sum.y + pull * dy, sum.z + pull * dz};
}
__global__ void galaxy_in_memory(const float4* stars, float3* pulls, int n) {
  const int i = INDEX;
  pulls[i] = {0, 0, 0};
  for (int j = 0; j < n; ++j)
    if (j != i) attract(stars[i], stars[j], pulls[i]);
}
__global__ void galaxy_tiles(const float4* stars, float3* pulls, int n) {
  __shared__ float4 tile[128];
  const float4 me = stars[INDEX];
  float3 sum = {0, 0, 0};
  for (int first = 0; first < n; first += 128) {
    tile[threadIdx.x] = stars[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) attract(me, tile[j], sum);
    __syncthreads();
  }
  pulls[INDEX] = sum;
}
__global__ void galaxy_warp_per_star(const float4* stars, float3* pulls, int n) {
  const int i = INDEX / 32, lane = threadIdx.x % 32;
  float3 sum = {0, 0, 0};
  for (int j = lane; j < n; j += 32) attract(stars[i], stars[j], sum);
  sum = {warp_sum(sum.x), warp_sum(sum.y), warp_sum(sum.z)};
  if (lane == 0) pulls[i] = sum;
}
__device__ float smoothing(float2 a, float2 b) {
  const float gap = 1 - ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
  return gap > 0 ? 4 / kPi * gap * gap * gap : 0;
}
__global__ void sph_all_pairs(const float2* at, float* density, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += smoothing(at[INDEX], at[j]);
  density[INDEX] = sum;
}
__global__ void sph_cells(const float2* at, const int* starts, float* density, int side) {
  const float2 me = at[INDEX];
  const int cx = me.x, cy = me.y;
  float sum = 0;
  for (int y = max(cy - 1, 0); y <= min(cy + 1, side - 1); ++y)
    for (int x = max(cx - 1, 0); x <= min(cx + 1, side - 1); ++x)
      for (int j = starts[y * side + x]; j < starts[y * side + x + 1]; ++j)
        sum += smoothing(me, at[j]);
  density[INDEX] = sum;
}
__global__ void cloth_forces(const float* height, float3* force, int n) {
  const int x = INDEX, y = ROW;
  float3 sum = {0, 0, -9.81F};
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) {
      if ((dx == 0 && dy == 0) || min(x + dx, y + dy) < 0 || max(x + dx, y + dy) >= n) continue;
      const float dz = height[(y + dy) * n + x + dx] - height[y * n + x];
      const float length = sqrtf(dx * dx + dy * dy + dz * dz);
      const float pull = 50 * (length - sqrtf(dx * dx + dy * dy)) / length;
      sum = {sum.x + pull * dx, sum.y + pull * dy, sum.z + pull * dz};
    }
  force[y * n + x] = sum;
}
struct Marble {
  float x, y, vx, vy, radius;
};
__global__ void marbles_bounce(const Marble* marbles, Marble* next, float dt, int n) {
  if (INDEX >= n) return;
  Marble m = marbles[INDEX];
  m.vy -= 9.81F * dt;
  m.x += m.vx * dt;
  m.y += m.vy * dt;
  if (m.x > 1) m.x = 1, m.vx = -m.vx;
  if (m.y < 0.05F * m.radius) m.y = 0.05F * m.radius, m.vy *= -0.8F;
  next[INDEX] = m;
}
__global__ void binning_atoms(const float3* at, unsigned* counts, int* members, int side) {
  const float3 p = at[INDEX];
  const int x = p.x * side, y = p.y * side, z = p.z * side, cell = (z * side + y) * side + x;
  members[cell * 32 + atomicAdd(&counts[cell], 1) % 32] = INDEX;
}
__global__ void kuramoto_phases(const float* phase, const float* rate, float* next, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += sinf(2 * kPi * (phase[j] - phase[i]));
  next[i] = phase[i] + 0.01F * (rate[i] + 1.5F * sum / n);
}
__global__ void predators_midpoint(const double2* start, double2* history, double dt, int steps) {
  double2 p = start[INDEX];
  for (int step = 0; step < steps; ++step) {
    const double x = p.x + dt / 2 * p.x * (1.1 - 0.4 * p.y), y = p.y + dt / 2 * p.y * (p.x - 0.4);
    p = {p.x + dt * x * (1.1 - 0.4 * y), p.y + dt * y * (x - 0.4)};
    history[INDEX * steps + step] = p;
  }
}
__global__ void lyapunov_exponents(float* out, int steps) {
  const float r = 3 + static_cast<float>(INDEX) / THREADS;
  float x = 0.3F, sum = 0;
  for (int step = 0; step < steps; ++step) {
    x = r * x * (1 - x);
    if (step >= 100) sum += logf(fabsf(r - 2 * r * x));
  }
  out[INDEX] = sum / (steps - 100);
}

// Monte Carlo and finance.
__device__ bool crosses_line(unsigned& state) {
  const float centre = uniform(state);
  return centre < sinf(kPi * uniform(state));
}
__global__ void needles_atomic(const unsigned* seeds, unsigned* hits, int throws) {
  unsigned state = seeds[INDEX];
  for (int i = 0; i < throws; ++i)
    if (crosses_line(state)) atomicAdd(hits, 1);
}
__global__ void needles_counted(const unsigned* seeds, unsigned* hits, int throws) {
  unsigned state = seeds[INDEX], mine = 0;
  for (int i = 0; i < throws; ++i) mine += crosses_line(state);
  atomicAdd(hits, mine);
}
__device__ float lookback(const float* noise, int stride, int days) {
  float price = 100, lowest = price;
  for (int day = 0; day < days; ++day) {
    price *= expf(1e-4F + 0.04F * (noise[day * stride] - 0.5F));
    lowest = fminf(lowest, price);
  }
  return price - lowest;
}
__global__ void lookback_by_path(const float* noise, float* payoff, int paths, int days) {
  if (INDEX < paths) payoff[INDEX] = lookback(noise + INDEX * days, 1, days);
}
__global__ void lookback_by_day(const float* noise, float* payoff, int paths, int days) {
  if (INDEX < paths) payoff[INDEX] = lookback(noise + INDEX, paths, days);
}
__global__ void heston_paths(const unsigned* seeds, float* payoff, float dt, int steps) {
  unsigned state = seeds[INDEX];
  float price = 100, variance = 0.04F;
  for (int step = 0; step < steps; ++step) {
    const float z = normal(state), w = 0.71F * normal(state) - 0.7F * z, s = sqrtf(variance * dt);
    price *= expf((0.03F - variance / 2) * dt + s * z);
    variance = fabsf(variance + 2 * (0.04F - variance) * dt + 0.3F * s * w);
  }
  payoff[INDEX] = fmaxf(price - 100, 0);
}
__global__ void gamblers_ruin(const unsigned* seeds, int* lengths, int goal) {
  unsigned state = seeds[INDEX];
  int purse = goal / 2, bets = 0;
  for (; purse > 0 && purse < goal && bets < 5000; ++bets) purse += uniform(state) < 0.49F ? 1 : -1;
  lengths[INDEX] = bets;
}
__global__ void portfolio_returns(const float* returns, const float* weights, float* out,
                                  int assets) {
  float sum = 0;
  for (int k = 0; k < assets; ++k) sum += weights[k] * returns[INDEX * assets + k];
  out[INDEX] = sum;
}
__global__ void bond_prices(const double2* bonds, const unsigned* terms, double* prices) {
  const int i = INDEX, years = 1 + terms[i] % 30;
  const double coupon = 8 * bonds[i].x, growth = 1 + 0.1 * bonds[i].y;
  double sum = 100 / pow(growth, years);
  for (int year = 1; year <= years; ++year) sum += coupon / pow(growth, year);
  prices[i] = sum;
}
__global__ void implied_volatility(const float2* quotes, float* out) {
  const float strike = 90 + 20 * quotes[INDEX].x, target = 11 + 10 * quotes[INDEX].y;
  float low = 0.01F, high = 2;
  for (int i = 0; i < 40 && high - low > 1e-4F; ++i) {
    const float s = (low + high) / 2, d = logf(100 / strike) / s + s / 2;
    (100 * normcdff(d) - strike * normcdff(d - s) > target ? high : low) = s;
  }
  out[INDEX] = low;
}
__global__ void metropolis_chains(const unsigned* seeds, float* samples, int steps) {
  unsigned state = seeds[INDEX];
  float x = 0;
  for (int step = 0; step < steps; ++step) {
    const float y = x + uniform(state) - 0.5F, rise = powf(y * y - 1, 2) - powf(x * x - 1, 2);
    if (rise < 0 || uniform(state) < expf(-rise)) x = y;
    samples[step * THREADS + INDEX] = x;
  }
}

// Numerical methods and clustering.
__global__ void poisson_csr(const int* starts, const int* columns, const double* values,
                            const double* x, double* y) {
  double sum = 0;
  for (int k = starts[INDEX]; k < starts[INDEX + 1]; ++k) sum += values[k] * x[columns[k]];
  y[INDEX] = sum;
}
__global__ void poisson_matrix_free(const double* x, double* y, int n) {
  const int c = INDEX, r = ROW, i = r * n + c;
  y[i] = interior(c, r, n) ? -laplacian(x, i, n) : x[i];
}
__global__ void conjugate_update(const double* p, const double* ap, double* x, double* r,
                                 double alpha) {
  x[INDEX] += alpha * p[INDEX];
  r[INDEX] -= alpha * ap[INDEX];
}
__global__ void convergence_atomic(const double* u, const double* old, double* sum, int n) {
  const int i = INDEX;
  if (i < n) atomicAdd(sum, (u[i] - old[i]) * (u[i] - old[i]));
}
__global__ void convergence_tree(const double* u, const double* old, double* sum, int n) {
  const int i = INDEX;
  const double total = block_total(i < n ? (u[i] - old[i]) * (u[i] - old[i]) : 0);
  if (threadIdx.x == 0) atomicAdd(sum, total);
}
__device__ double fresnel(double x) { return exp(-x / 4) * cos(x * x); }
__global__ void quadrature_one_block(double* area, double h, int n) {
  const int each = n / blockDim.x, first = threadIdx.x * each;
  double sum = 0;
  for (int i = first; i < first + each; ++i) sum += fresnel((i + 0.5) * h);
  atomicAdd(area, sum * h);
}
__global__ void quadrature_striding(double* area, double h, int n) {
  double sum = 0;
  for (int i = INDEX; i < n; i += THREADS) sum += fresnel((i + 0.5) * h);
  sum = block_total(sum);
  if (threadIdx.x == 0) atomicAdd(area, sum * h);
}
__global__ void lagrange_curve(const float2* knots, float* out, int count) {
  const float x = static_cast<float>(INDEX) / THREADS;
  float sum = 0;
  for (int j = 0; j < count; ++j) {
    float term = knots[j].y;
    for (int k = 0; k < count; ++k)
      if (k != j) term *= (x - knots[k].x) / (knots[j].x - knots[k].x);
    sum += term;
  }
  out[INDEX] = sum;
}
__global__ void solver_dense_jacobi(const double* a, const double* b, const double* x, double* next,
                                    int n) {
  const int i = INDEX;
  if (i >= n) return;
  double sum = b[i];
  for (int j = 0; j < n; ++j)
    if (j != i) sum -= a[i * n + j] * x[j];
  next[i] = sum / a[i * n + i];
}
__global__ void swarm_velocities(const float* x, const float* own, const float* best,
                                 const unsigned* seeds, float* velocity, int dims) {
  const int i = INDEX;
  unsigned state = seeds[i];
  const float nostalgia = uniform(state) * (own[i] - x[i]);
  velocity[i] = 0.7F * velocity[i] + 1.5F * (nostalgia + uniform(state) * (best[i % dims] - x[i]));
}
__device__ int closest(const float* point, const float* centres, int k, int dims) {
  int label = 0;
  float least = 1e30F;
  for (int c = 0; c < k; ++c) {
    float sum = 0;
    for (int d = 0; d < dims; ++d)
      sum += (point[d] - centres[c * dims + d]) * (point[d] - centres[c * dims + d]);
    if (sum < least) least = sum, label = c;
  }
  return label;
}
__global__ void lloyd_global(const float* points, const float* centres, float* sums, int k,
                             int dims) {
  const float* point = points + INDEX * dims;
  float* sum = sums + closest(point, centres, k, dims) * (dims + 1);
  for (int d = 0; d <= dims; ++d) atomicAdd(&sum[d], d < dims ? point[d] : 1);
}
__global__ void lloyd_shared(const float* points, const float* centres, float* sums, int k,
                             int dims) {
  extern __shared__ float partial[];
  const int t = threadIdx.x, size = k * (dims + 1);
  if (t < size) partial[t] = 0;
  if (t < k * dims) partial[size + t] = centres[t];
  __syncthreads();
  const float* point = points + INDEX * dims;
  float* sum = partial + closest(point, partial + size, k, dims) * (dims + 1);
  for (int d = 0; d <= dims; ++d) atomicAdd(&sum[d], d < dims ? point[d] : 1);
  __syncthreads();
  if (t < size) atomicAdd(&sums[t], partial[t]);
}
__global__ void meanshift_step(const float2* points, float2* next, float width, int n) {
  const float2 me = points[INDEX];
  float x = 0, y = 0, total = 0;
  for (int j = 0; j < n; ++j) {
    const float dx = points[j].x - me.x, dy = points[j].y - me.y, square = dx * dx + dy * dy;
    if (square > 9 * width * width) continue;
    const float weight = expf(-square / (2 * width * width));
    x += weight * dx, y += weight * dy, total += weight;
  }
  next[INDEX] = {me.x + x / total, me.y + y / total};
}

// Graphs and strings.
__global__ void consensus_threads(const int* starts, const int* to, const float* view, float* out) {
  const int v = INDEX;
  float sum = 0;
  for (int e = starts[v]; e < starts[v + 1]; ++e) sum += view[to[e]];
  out[v] = sum / (starts[v + 1] - starts[v]);
}
__global__ void consensus_warps(const int* starts, const int* to, const float* view, float* out) {
  const int v = INDEX / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int e = starts[v] + lane; e < starts[v + 1]; e += 32) sum += view[to[e]];
  sum = warp_sum(sum);
  if (lane == 0) out[v] = sum / (starts[v + 1] - starts[v]);
}
__global__ void components_hook(const uint2* edges, const unsigned* label, unsigned* next,
                                unsigned vertices) {
  const unsigned u = edges[INDEX].x % vertices, v = edges[INDEX].y % vertices;
  if (label[u] < label[v]) atomicMin(&next[v], label[u]);
  if (label[v] < label[u]) atomicMin(&next[u], label[v]);
}
__global__ void warshall_closure(const unsigned char* reach, unsigned char* next, int k, int n) {
  const int j = INDEX, i = ROW;
  if (i < n && j < n) next[i * n + j] = reach[i * n + j] || (reach[i * n + k] && reach[k * n + j]);
}
__global__ void queens_fitness(const unsigned char* boards, int* clashes, int n) {
  const unsigned char* row = boards + INDEX * n;
  int count = 0;
  for (int i = 0; i < n; ++i)
    for (int j = i + 1; j < n; ++j) count += row[i] == row[j] || abs(row[i] - row[j]) == j - i;
  clashes[INDEX] = count;
}
__global__ void motif_global(const unsigned char* text, const unsigned char* motif, int* found,
                             int length) {
  int misses = 0;
  for (int k = 0; k < length && misses <= 2; ++k) misses += text[INDEX + k] != motif[k];
  if (misses <= 2) atomicAdd(found, 1);
}
__global__ void motif_shared(const unsigned char* text, const unsigned char* motif, int* found,
                             int length) {
  __shared__ unsigned char window[256 + 32], wanted[32];
  const int t = threadIdx.x;
  window[t] = text[INDEX];
  if (t < length) window[256 + t] = text[INDEX + 256], wanted[t] = motif[t];
  __syncthreads();
  int misses = 0;
  for (int k = 0; k < length && misses <= 2; ++k) misses += window[t + k] != wanted[k];
  if (misses <= 2) atomicAdd(found, 1);
}
__global__ void subsequence_lengths(const unsigned char* reads, const unsigned char* query,
                                    int* out, int n) {
  int row[65] = {};
  for (int i = 0; i < n; ++i)
    for (int j = 1, corner = 0; j <= n; ++j) {
      const int above = row[j];
      row[j] = reads[INDEX * n + i] == query[j - 1] ? corner + 1 : max(above, row[j - 1]);
      corner = above;
    }
  out[INDEX] = row[n];
}
__global__ void vigenere_text(const unsigned char* text, const unsigned char* key,
                              unsigned char* out, int period) {
  const int i = INDEX, c = text[i];
  out[i] = c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + key[i % period]) % 26 : c;
}

// Pictures.
__device__ unsigned char blob_shade(const float3* balls, float x, float y) {
  float field = 0;
  for (int k = 0; k < kBalls; ++k) {
    const float dx = x - balls[k].x, dy = y - balls[k].y;
    field += balls[k].z / (dx * dx + dy * dy + 1e-4F);
  }
  return fminf(field, 255);
}
__global__ void metaballs_global(const float3* balls, unsigned char* image, int width) {
  image[ROW * width + INDEX] = blob_shade(balls, INDEX / 640.0F, ROW / 480.0F);
}
__global__ void metaballs_constant(unsigned char* image, int width) {
  image[ROW * width + INDEX] = blob_shade(constant_balls, INDEX / 640.0F, ROW / 480.0F);
}
__global__ void hillshade_map(const float* height, unsigned char* image, float sun, int n) {
  const int x = INDEX, y = ROW, i = y * n + x;
  if (!interior(x, y, n)) return;
  const float dx = height[i + 1] - height[i - 1], dy = height[i + n] - height[i - n];
  const float slope = atanf(sqrtf(dx * dx + dy * dy)), aspect = atan2f(dy, -dx);
  image[i] = 255 * fmaxf(0, 0.707F * (cosf(slope) + sinf(slope) * cosf(sun - aspect)));
}
__global__ void volume_rays(const unsigned char* voxels, float* image, int n) {
  float x = INDEX * 0.3F, y = ROW * 0.3F, light = 0, clear = 1;
  for (int z = 0; z < n && x < n && y < n && clear > 0.05F; ++z, x += 0.3F, y += 0.1F) {
    const float density = voxels[(z * n + static_cast<int>(y)) * n + static_cast<int>(x)] / 255.0F;
    light += clear * density * density * 0.06F;
    clear *= 1 - density * 0.06F;
  }
  image[ROW * THREADS + INDEX] = light;
}
__global__ void colourmap_frame(const float* field, uchar4* image, int width) {
  const float t = field[ROW * width + INDEX];
  image[ROW * width + INDEX] =
      t < 0.5F ? make_uchar4(510 * t, 510 * t, 255, 255) : make_uchar4(255, 510 - 510 * t, 0, 255);
}

int main(int argc, char** argv) {
  const Bench bench(argc, argv);
  std::vector<void*> owned;
  const auto upload = [&](const auto& values) {
    using T = typename std::decay_t<decltype(values)>::value_type;
    T* device = Bench::upload<T>(values.size(), [at = values.begin()]() mutable { return *at++; });
    owned.push_back(device);
    return device;
  };
  unsigned state = 11;
  const auto below = [&](int limit) -> int {
    state = state * 1664525U + 1013904223U;
    return (state >> 8) / 16777216.0 * limit;
  };
  const auto symbols = [&](int count, int first, int kinds) {
    std::vector<unsigned char> values(count);
    for (auto& value : values) value = first + below(kinds);
    return upload(values);
  };
  const auto *cells = symbols(4 * kM, 0, 2), *dna = symbols(2 * kM, 0, 4);
  const auto *boards = symbols(kM, 0, 32), *text = symbols(3 * kM, 'a' - 5, 31);

  std::vector<float2> drops;  // sorted by the cells of a 20 x 20 grid
  std::vector<int> cell_starts{0}, row_starts{0}, columns, edge_starts{0}, targets;
  for (int cell = 0; cell < 400; ++cell) {
    const int x = cell % 20, y = cell / 20;
    for (int k = 5 + below(11); k > 0; --k)
      drops.push_back({x + below(1000) / 1e3F, y + below(1000) / 1e3F});
    if (cell == 399) drops.resize((drops.size() + 63) / 64 * 64, drops.back());
    cell_starts.push_back(drops.size());
  }
  std::vector<double> weights;  // the five-point matrix of a 768 x 768 grid
  for (int i = 0; i < 768 * 768; ++i) {
    const bool edge = i % 768 % 767 == 0 || i / 768 % 767 == 0;
    for (const int offset : {-768, -1, 0, 1, 768}) {
      if (edge && offset != 0) continue;
      columns.push_back(i + offset);
      weights.push_back(offset != 0 ? -1 : edge ? 1 : 4);
    }
    row_starts.push_back(columns.size());
  }
  for (int v = 0; v < 80000; ++v) {  // a graph with a few hubs
    for (int k = 4 + 2000 / (4 + below(600)); k > 0; --k) targets.push_back(below(80000));
    edge_starts.push_back(targets.size());
  }
  const float2* fluid = upload(drops);
  const int *bins = upload(cell_starts), *rows = upload(row_starts), *entries = upload(columns);
  const int *starts = upload(edge_starts), *to = upload(targets), drop_count = drops.size();
  const double *matrix = upload(weights), *d = bench.doubles, *e = d + 4 * kM;
  const float *a = bench.in, *b = a + 8 * kM;
  const unsigned* random = bench.random;
  const auto* a2 = reinterpret_cast<const float2*>(a);
  const auto* a3 = reinterpret_cast<const float3*>(a);
  const auto* a4 = reinterpret_cast<const float4*>(a);
  const auto* d2 = reinterpret_cast<const double2*>(d);
  float* out = bench.out;
  auto* out3 = bench.out_as<float3>();
  auto* doubles = bench.out_as<double>();
  auto* ints = bench.out_as<int>();
  auto* bytes = bench.out_as<unsigned char>();
  auto* counts = bench.out_as<unsigned>() + 15 * kM;
  cudaMemcpyToSymbol(constant_balls, b, sizeof(float3) * kBalls, 0, cudaMemcpyDeviceToDevice);
  const dim3 square(16, 16), wide(32, 8);

  RUN(cooling_cells, dim3(100, 100), square, d, doubles, 1600);
  RUN(cooling_rows, 25, 64, d, doubles, 1600);
  RUN(cooling_tile, dim3(100, 100), square, d, doubles, 1600);
  RUN(ripple_swapped, dim3(63, 63), dim3(32, 32), a, b, out, 2000);
  RUN(ripple_flat, 15625, 256, a, b, out, 2000);
  RUN(burgers_upwind, 3907, 512, d, doubles, 1e-6, 1e-3, 2000000);
  RUN(shock_tube, 5860, 256, a3, out3, 0.1F, 1500000);
  RUN(cavity_momentum, dim3(65, 65), square, a, a + 4 * kM, b, out, 0.01F, 1025);
  RUN(divergence_of_flow, dim3(18, 18, 18), dim3(8, 8, 8), a3, out, 144);
  RUN(walls_insulated, dim3(128, 128), square, out, 2048);
  RUN(schrodinger_phase, 4096, 256, d2, e, bench.out_as<double2>(), 0.5);
  RUN_SHARED(rod_in_one_block, 1, 1000, 4000, a, out, 1500);
  RUN(conway_modulo, dim3(90, 90), square, cells, bytes, 1440);
  RUN(conway_tile, dim3(48, 48), dim3(32, 32), cells, bytes, 1440);
  RUN(wolfram_rule, 512, 256, cells, bytes, 110, 4000000);
  RUN(schelling_movers, dim3(40, 40), square, cells, ints, counts, 640);
  RUN(slime_agents, 2000, 128, a3, b, out3, out + 4 * kM, 1024);
  RUN(galaxy_in_memory, 6, 256, a4, out3, 1536);
  RUN(galaxy_tiles, 12, 128, a4, out3, 1536);
  RUN(galaxy_warp_per_star, 192, 256, a4, out3, 1536);
  RUN(sph_all_pairs, drop_count / 64, 64, fluid, out, drop_count);
  RUN(sph_cells, drop_count / 64, 64, fluid, bins, out, 20);
  RUN(cloth_forces, dim3(24, 96), wide, a, out3, 768);
  RUN(marbles_bounce, 7813, 256, reinterpret_cast<const Marble*>(a), bench.out_as<Marble>(), 0.01F,
      2000000);
  RUN(binning_atoms, 2048, 256, a3, counts, ints, 40);
  RUN(kuramoto_phases, 16, 128, a, b, out, 2000);
  RUN(predators_midpoint, 40, 256, d2, bench.out_as<double2>(), 0.02, 200);
  RUN(lyapunov_exponents, 100, 256, out, 500);
  RUN(needles_atomic, 256, 256, random, counts, 64);
  RUN(needles_counted, 256, 256, random, counts, 64);
  RUN(lookback_by_path, 196, 256, a, out, 50000, 252);
  RUN(lookback_by_day, 196, 256, a, out, 50000, 252);
  RUN(heston_paths, 256, 128, random, out, 0.01F, 100);
  RUN(gamblers_ruin, 200, 256, random, ints, 30);
  RUN(portfolio_returns, 800, 256, a, b + 4 * kM, out, 50);
  RUN(bond_prices, 400, 128, d2, random, doubles);
  RUN(implied_volatility, 800, 256, a2, out);
  RUN(metropolis_chains, 32, 64, random, out, 600);
  RUN(poisson_csr, 2304, 256, rows, entries, matrix, d, doubles);
  RUN(poisson_matrix_free, dim3(24, 96), wide, d, doubles, 768);
  RUN(conjugate_update, 3000, 1024, d, e, doubles, doubles + 4 * kM, 0.3);
  RUN(convergence_atomic, 977, 256, d, e, doubles, 250000);
  RUN(convergence_tree, 977, 256, d, e, doubles, 250000);
  RUN(quadrature_one_block, 1, 512, doubles, 2e-5, 512000);
  RUN(quadrature_striding, 128, 256, doubles, 2e-5, 512000);
  RUN(lagrange_curve, 400, 256, a2, out, 12);
  RUN(solver_dense_jacobi, 8, 256, d, e, e + kM, doubles, 2000);
  RUN(swarm_velocities, 7500, 256, a, a + 4 * kM, b, random, out, 30);
  RUN(lloyd_global, 600, 256, a, b, out, 10, 6);
  RUN_SHARED(lloyd_shared, 600, 256, 520, a, b, out, 10, 6);
  RUN(meanshift_step, 24, 128, a2, bench.out_as<float2>(), 0.05F, 3072);
  RUN(consensus_threads, 625, 128, starts, to, a, out);
  RUN(consensus_warps, 10000, 256, starts, to, a, out);
  RUN(components_hook, 3000, 512, reinterpret_cast<const uint2*>(random), random + 3 * kM, counts,
      300000);
  RUN(warshall_closure, dim3(63, 63), dim3(32, 32), cells, bytes, 700, 2000);
  RUN(queens_fitness, 160, 128, boards, ints, 32);
  RUN(motif_global, 6000, 256, dna, dna + 2000000, ints, 12);
  RUN(motif_shared, 6000, 256, dna, dna + 2000000, ints, 12);
  RUN(subsequence_lengths, 128, 64, dna, dna + kM, ints, 60);
  RUN(vigenere_text, 3072, 1024, text, boards, bytes, 7);
  RUN(metaballs_global, dim3(40, 30), square, reinterpret_cast<const float3*>(b), bytes, 640);
  RUN(metaballs_constant, dim3(40, 30), square, bytes, 640);
  RUN(hillshade_map, dim3(76, 76), square, a, bytes, 2.4F, 1201);
  RUN(volume_rays, dim3(48, 48), dim3(8, 8), reinterpret_cast<const unsigned char*>(random), out,
      160);
  RUN(colourmap_frame, dim3(60, 135), wide, a, bench.out_as<uchar4>(), 1920);
  const int status = bench.finish();
  for (void* memory : owned) cudaFree(memory);
  return status;
}
