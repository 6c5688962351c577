// Barriers that some threads miss, and masks that name the wrong lanes.
#include "shapes.h"

constexpr unsigned kAll = 0xffffffff;

template <bool kBug>
__global__ void barrier_in_condition(int* out) {
  if (!kBug || threadIdx.x < 16) {
    out[64 + threadIdx.x] = 1;
    __syncthreads();  // <- gone_around
  }
  out[threadIdx.x] += 1;
}
SHAPE(gone_around, "barrier") {
  const Buffer<int> out(128);
  barrier_in_condition<kBug><<<1, 64>>>(out);
}

__global__ void barrier_in_each_branch(int* out, unsigned split) {
  if (threadIdx.x < split) {
    out[threadIdx.x] = 1;
    __syncthreads();  // <- one_in_each_branch
    out[threadIdx.x] *= 3;
  } else {
    atomicAdd(&out[threadIdx.x], 2);
    __syncthreads();  // <- one_in_each_branch
    atomicAdd(&out[threadIdx.x], 5);
  }
}
SHAPE(one_in_each_branch, "barrier") {
  const Buffer<int> out(64);
  barrier_in_each_branch<<<1, 64>>>(out, kBug ? 32 : 64);
}

__global__ void barrier_in_loop(const int* in, unsigned n, int* out) {
  int sum = 0;
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) {
    sum += in[i];
    __syncthreads();  // <- uneven_loop
  }
  out[threadIdx.x] = sum;
}
SHAPE(uneven_loop, "barrier") {
  const Buffer<int> in(128), out(64);
  barrier_in_loop<<<1, 64>>>(in, kBug ? 100 : 128, out);
}

template <bool kBug>
__global__ void tree_sum(int* out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) {
      cells[threadIdx.x] += cells[threadIdx.x + step];
      if (kBug) __syncthreads();  // <- inside_reduction_guard
    }
    if (!kBug) __syncthreads();
  }
  if (threadIdx.x == 0) *out = cells[0];
}
SHAPE(inside_reduction_guard, "barrier") {
  const Buffer<int> out(1);
  tree_sum<kBug><<<1, 64>>>(out);
}

__global__ void vote(unsigned* out, unsigned mask) {
  out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 2);  // <- lane_outside_mask
}
SHAPE(lane_outside_mask, "barrier") {
  const Buffer<unsigned> out(32);
  vote<<<1, 32>>>(out, kBug ? 0xffff : kAll);
}

template <bool kBarrier>
__global__ void half_shuffle(unsigned* out, unsigned mask) {
  unsigned value = threadIdx.x;
  if (threadIdx.x < 16) value = __shfl_xor_sync(mask, value, 1);  // <- mask_too_wide mask_deadlocks
  if (kBarrier) __syncthreads();
  out[threadIdx.x] = value;
}
SHAPE(mask_too_wide, "barrier") {
  const Buffer<unsigned> out(32);
  half_shuffle<false><<<1, 32>>>(out, kBug ? kAll : 0xffff);
}
SHAPE(mask_deadlocks, "barrier") {
  const Buffer<unsigned> out(32);
  half_shuffle<true><<<1, 32>>>(out, kBug ? kAll : 0xffff);
}

__global__ void sum_first_lanes(int* cells, unsigned n, unsigned first_step) {
  const unsigned mask = __ballot_sync(kAll, threadIdx.x < n);
  if (threadIdx.x >= n) return;
  int sum = cells[threadIdx.x];
  for (unsigned step = first_step; step > 0; step /= 2) {
    sum += __shfl_down_sync(mask, sum, step);  // <- shuffle_from_absent_lane
  }
  if (threadIdx.x == 0) cells[32] = sum;
}
SHAPE(shuffle_from_absent_lane, "barrier") {
  const Buffer<int> cells(33);
  sum_first_lanes<<<1, 32>>>(cells, kBug ? 20 : 16, kBug ? 16 : 8);
}

__global__ void wait_for(const volatile int* flag, int value) {
  while (*flag != value) continue;  // <- flag_never_set
}
SHAPE(flag_never_set, "barrier") {
  const Buffer<int> flag(1);
  wait_for<<<1, 1>>>(flag, kBug ? 1 : 0);
}

__global__ void sum_guarded(int* out, unsigned n) {
  if (threadIdx.x >= n) return;
  int sum = 1;
  for (unsigned step = 16; step > 0; step /= 2) {
    const int other = __shfl_down_sync(kAll, sum, step);
    if (threadIdx.x + step < n) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;
}
CORRECT(absent_lane_discarded) {
  const Buffer<int> out(1);
  sum_guarded<<<1, 32>>>(out, 20);
  require(out.at(0) == 20);
}

__global__ void leave_early(int* out, unsigned n) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;
  if (threadIdx.x >= n) return;
  for (unsigned round = 0; round < n; round += 16) {
    __syncthreads();
    out[threadIdx.x] += cells[63 - threadIdx.x];
  }
}
CORRECT(return_before_barrier) {
  const Buffer<int> out(64);
  leave_early<<<1, 64>>>(out, 36);
  require(out.at(0) == 3);
}

__device__ int mirrored(const int* cells, unsigned n) {
  __syncthreads();  // <- in_final_condition
  return cells[n - 1 - threadIdx.x];
}
__global__ void reverse_some(int* out, unsigned n) {
  __shared__ int cells[64];
  // No return here, /* nor */ a brace: }
  if (threadIdx.x < n) {
    cells[threadIdx.x] = out[threadIdx.x] + '}';
    out[threadIdx.x] = mirrored(cells, n);
  }
}
SHAPE(in_final_condition, "barrier") {
  const Buffer<int> out(64);
  reverse_some<<<1, 64>>>(out, kBug ? 40 : 64);
}

__global__ void stride_to_the_end(int* out, unsigned n) {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) {
    out[i] = 1;
    __syncthreads();  // <- in_final_loop
  }
}
SHAPE(in_final_loop, "barrier") {
  const Buffer<int> out(128);
  stride_to_the_end<<<1, 64>>>(out, kBug ? 100 : 128);
}

__global__ void leave_from_loop(int* out) {
  for (unsigned round = 0;; round += 16) {
    __syncthreads();
    ++out[threadIdx.x];
    if (round >= threadIdx.x) return;
  }
}
#define ONLY_IF(condition) \
  if (!(condition)) return
__global__ void leave_by_macro(int* out, unsigned n) {
  ONLY_IF(threadIdx.x < n);
  __syncthreads();
  ++out[threadIdx.x];
}
CORRECT(return_out_of_sight) {
  const Buffer<int> out(64);
  leave_from_loop<<<1, 64>>>(out);
  leave_by_macro<<<1, 64>>>(out, 36);
  require(out.at(17) == 4);
}
