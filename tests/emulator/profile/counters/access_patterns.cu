// One access pattern a kernel, each launched with 4 blocks of 256 threads.
#include <cstdio>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" {
__global__ void contiguous(const float* in, float* out) { out[INDEX] = in[INDEX]; }
__global__ void offset_by_one(const float* in, float* out) { out[INDEX] = in[INDEX + 1]; }
__global__ void stride_2(const float* in, float* out) { out[INDEX] = in[2 * INDEX]; }
__global__ void stride_32_store(const float* in, float* out) { out[32 * INDEX] = in[INDEX]; }
__global__ void broadcast(const float* in, float* out) { out[INDEX] = in[blockIdx.x]; }
__global__ void vector_of_4(const float* in, float* out) {
  reinterpret_cast<float4*>(out)[INDEX] = reinterpret_cast<const float4*>(in)[INDEX];
}
__global__ void odd_lanes(const float* in, float* out) {
  if (threadIdx.x % 2) out[INDEX] = in[INDEX];
}
}

template <int kStride>
__device__ void through_shared(const float* in, float* out) {
  __shared__ float cell[256 * kStride];
  cell[threadIdx.x * kStride] = in[INDEX];
  __syncthreads();
  out[INDEX] = cell[(255 - threadIdx.x) * kStride];
}

extern "C" {
__global__ void shared_stride_1(const float* in, float* out) { through_shared<1>(in, out); }
__global__ void shared_stride_2(const float* in, float* out) { through_shared<2>(in, out); }
__global__ void shared_stride_32(const float* in, float* out) { through_shared<32>(in, out); }
__global__ void shared_stride_33(const float* in, float* out) { through_shared<33>(in, out); }
__global__ void shared_broadcast(const float* in, float* out) {
  __shared__ float cell[256];
  cell[threadIdx.x] = in[INDEX];
  __syncthreads();
  out[INDEX] = cell[blockIdx.x];
}
__global__ void shared_vector_of_4(const float* in, float* out) {
  __shared__ float4 cell[256];
  cell[threadIdx.x] = reinterpret_cast<const float4*>(in)[INDEX];
  __syncthreads();
  reinterpret_cast<float4*>(out)[INDEX] = cell[255 - threadIdx.x];
}
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  for (auto kernel : {contiguous, offset_by_one, stride_2, stride_32_store, broadcast, vector_of_4,
                      odd_lanes, shared_stride_1, shared_stride_2, shared_stride_32,
                      shared_stride_33, shared_broadcast, shared_vector_of_4})
    kernel<<<4, 256>>>(in, out);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
