// Accesses outside an object, misaligned, to the wrong side's memory, or after a free.
#include <vector>

#include "shapes.h"

template <bool kBug>
__global__ void left_neighbour(const int* in, int* out) {
  const int i = static_cast<int>(threadIdx.x);
  if (kBug || i > 0) out[i] = in[i - 1];  // <- global_before_start
}
SHAPE(global_before_start, "out-of-bounds") {
  const Buffer<int> in(64), out(64);
  left_neighbour<kBug><<<1, 64>>>(in, out);
}

__global__ void count_up_to(int* cells, unsigned last) {
  if (threadIdx.x <= last) atomicAdd(&cells[threadIdx.x], 1);  // <- atomic_past_end
}
SHAPE(atomic_past_end, "out-of-bounds") {
  const Buffer<int> cells(50);
  count_up_to<<<1, 64>>>(cells, kBug ? 50 : 49);
}

template <int kCells>
__global__ void shift_in_shared(int* out) {
  __shared__ int first[kCells];
  __shared__ int second[64];
  second[threadIdx.x] = 1;
  first[threadIdx.x + 1] = 2;  // <- shared_past_end
  __syncthreads();
  out[threadIdx.x] = first[64 - threadIdx.x] + second[63 - threadIdx.x];
}
SHAPE(shared_past_end, "out-of-bounds") {
  const Buffer<int> out(64);
  shift_in_shared<kBug ? 64 : 65><<<1, 64>>>(out);
}

__global__ void reverse(int* out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 1;  // <- dynamic_shared_in_elements dynamic_shared_forgotten
  __syncthreads();
  out[threadIdx.x] = cells[63 - threadIdx.x];
}
SHAPE(dynamic_shared_in_elements, "out-of-bounds") {
  const Buffer<int> out(64);
  reverse<<<1, 64, kBug ? 64 : 64 * sizeof(int)>>>(out);
}
SHAPE(dynamic_shared_forgotten, "out-of-bounds") {
  const Buffer<int> out(64);
  reverse<<<1, 64, kBug ? 0 : 64 * sizeof(int)>>>(out);
}

__global__ void pick_local(int* out, int index) {
  int squares[8];
  for (int i = 0; i < 8; ++i) squares[i] = out[i] * out[i];
  out[8] = squares[index];  // <- local_past_end local_before_start
}
SHAPE(local_past_end, "out-of-bounds") {
  const Buffer<int> out(9);
  pick_local<<<1, 1>>>(out, kBug ? 8 : 7);
}
SHAPE(local_before_start, "out-of-bounds") {
  const Buffer<int> out(9);
  pick_local<<<1, 1>>>(out, kBug ? -1 : 0);
}

__global__ void pick_of_two(int* out, int in_first, int in_second) {
  int first[8];
  int second[8];
  for (int i = 0; i < 8; ++i) first[i] = second[7 - i] = out[i];
  out[8] = first[in_first] + second[in_second];  // <- into_next_local into_previous_local
}
SHAPE(into_next_local, "out-of-bounds") {
  const Buffer<int> out(9);
  pick_of_two<<<1, 1>>>(out, kBug ? 8 : 7, 7);
}
SHAPE(into_previous_local, "out-of-bounds") {
  const Buffer<int> out(9);
  pick_of_two<<<1, 1>>>(out, 0, kBug ? -1 : 0);
}

__constant__ int weights[5];
__global__ void weigh(int* out) {
  out[threadIdx.x] = weights[threadIdx.x];  // <- constant_past_end null_pointer
}
SHAPE(constant_past_end, "out-of-bounds") {
  const Buffer<int> out(6);
  weigh<<<1, kBug ? 6 : 5>>>(out);
}
SHAPE(null_pointer, "out-of-bounds") {
  const Buffer<int> out(5);
  weigh<<<1, 5>>>(kBug ? nullptr : out.get());
}

__global__ void copy_wide(const float* in, float4* out) {
  *out = *reinterpret_cast<const float4*>(in);  // <- vector_at_odd_element
}
SHAPE(vector_at_odd_element, "misaligned") {
  const Buffer<float> in(16);
  const Buffer<float4> out(1);
  copy_wide<<<1, 1>>>(in + (kBug ? 1 : 4), out);
}

__global__ void carve_shared(double* out, int chars) {
  extern __shared__ char arena[];
  auto* const numbers = reinterpret_cast<double*>(arena + chars);
  numbers[threadIdx.x] = 1;  // <- carved_shared
  __syncthreads();
  out[threadIdx.x] = numbers[1 - threadIdx.x];
}
SHAPE(carved_shared, "misaligned") {
  const Buffer<double> out(2);
  carve_shared<<<1, 2, 64>>>(out, kBug ? 12 : 16);
}

struct Array {
  int* data;
};
__global__ void clear(Array array) {
  array.data[threadIdx.x] = 0;  // <- pointer_in_struct stack_array freed_before_launch
}
SHAPE(pointer_in_struct, "host-pointer") {
  std::vector<int> host(32);
  const Buffer<int> device(32);
  clear<<<1, 32>>>({kBug ? host.data() : device.get()});
}
SHAPE(stack_array, "host-pointer") {
  int host[32];
  const Buffer<int> device(32);
  clear<<<1, 32>>>({kBug ? host : device.get()});
}

SHAPE(read_on_host, "device-pointer") {
  const Buffer<int> device(32);
  std::printf("%d\n", kBug ? device.get()[3] : device.at(3));  // <- read_on_host
}
SHAPE(memset_on_host, "device-pointer") {
  const Buffer<int> device(4096);
  const volatile size_t bytes = 4096;
  if (kBug) std::memset(device, 1, bytes);  // <- memset_on_host
  cudaMemset(device, 1, bytes);
}
SHAPE(allocating_into_device_struct, "device-pointer") {
  const Buffer<Array> device(1);
  Array host{};
  cudaMalloc(kBug ? &device.get()->data : &host.data, 64);  // <- allocating_into_device_struct
  cudaFree(host.data);
}

SHAPE(host_past_pinned_end, "out-of-bounds") {
  constexpr size_t kCount = 50'000;
  int* cells = nullptr;
  cudaMallocHost(&cells, kBug ? kCount : kCount * sizeof(int));
  for (size_t i = 0; i < kCount; ++i) cells[i] = static_cast<int>(i);  // <- host_past_pinned_end
  cudaFreeHost(cells);
}
SHAPE(pinned_given_to_free, "device-pointer") {
  int* cells = nullptr;
  cudaMallocHost(&cells, sizeof(int));
  if (kBug) std::free(cells);  // <- pinned_given_to_free
  if (!kBug) cudaFreeHost(cells);
}

SHAPE(freed_before_launch, "use-after-free") {
  int* data = nullptr;
  cudaMalloc(&data, 32 * sizeof(int));
  if (kBug) cudaFree(data);
  clear<<<1, 32>>>({data});
  cudaDeviceSynchronize();
  if (!kBug) cudaFree(data);
}
SHAPE(freed_twice, "use-after-free") {
  int* data = nullptr;
  cudaMalloc(&data, 4);
  cudaFree(data);
  if (kBug) cudaFree(data);  // <- freed_twice
}
SHAPE(copy_from_freed, "use-after-free") {
  int* data = nullptr;
  int host = 0;
  cudaMalloc(&data, 4);
  if (kBug) cudaFree(data);
  cudaMemcpy(&host, data, 4, cudaMemcpyDeviceToHost);  // <- copy_from_freed
  if (!kBug) cudaFree(data);
}

template <bool kBug>
__global__ void use_heap(int* out) {
  auto* const cell = static_cast<volatile int*>(malloc(sizeof(int)));
  *cell = 1;
  if (kBug) free(const_cast<int*>(cell));
  *out = *cell;  // <- freed_in_kernel
  if (!kBug) free(const_cast<int*>(cell));
}
SHAPE(freed_in_kernel, "use-after-free") {
  const Buffer<int> out(1);
  use_heap<kBug><<<1, 1>>>(out);
}
