// Both APIs in one program: they share the primary context, and so its memory and its streams.
//
// Build: nvcc -ptx negate_kernel.cu &&
//   bin2c --const --padd 0 --name negate_kernel_ptx negate_kernel.ptx > negate_kernel.ptx.h &&
//   nvcc -std=c++17 -I../../Common runtime_interop.cu -lcuda -o runtime_interop
// Needs: driver

#include <cuda.h>

#include <vector>

#include "helper.h"
#include "negate_kernel.ptx.h"

__global__ void add(float* data, size_t n, float amount) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) data[i] += amount;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  CHECK(cuCtxGetCurrent(&context));
  return context;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "One buffer and one stream, used by both APIs in turn");
  size_t n = options.size("size", 100'003, "elements in the vector");
  options.finish();

  CHECK(cuInit(0));
  std::printf("current before cudaSetDevice: %p\n", static_cast<void*>(current_context()));
  CHECK(cudaSetDevice(options.device()));
  std::printf("current after cudaSetDevice:  %p\n", static_cast<void*>(current_context()));

  // Retaining makes no second context. It adds one to the count of this one's users.
  CUdevice device = 0;
  CUcontext primary = nullptr;
  CHECK(cuDeviceGet(&device, options.device()));
  CHECK(cuDevicePrimaryCtxRetain(&primary, device));
  std::printf("the device's primary context: %p\n", static_cast<void*>(primary));
  primer::expect(primary == current_context(), "the runtime is not using the primary context");

  CUmodule module = nullptr;
  CUfunction negate = nullptr;
  CHECK(cuModuleLoadData(&module, negate_kernel_ptx));
  CHECK(cuModuleGetFunction(&negate, module, "negate"));

  const size_t bytes = primer::bytes<float>(n);
  primer::require_memory(bytes);
  std::vector<float> data = primer::random_floats(n, options.seed());
  std::vector<float> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = -(data[i] + 1) + 5;

  // cudaStream_t and CUstream are one type. A pointer and a CUdeviceptr differ by a cast.
  cudaStream_t stream = nullptr;
  float* d_data = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(cudaMalloc(&d_data, bytes));
  auto address = reinterpret_cast<CUdeviceptr>(d_data);

  // The APIs take turns, and the stream alone keeps them in order.
  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  void* arguments[] = {&address, &n};
  CHECK(cuMemcpyHtoDAsync(address, data.data(), bytes, stream));
  add<<<blocks, threads, 0, stream>>>(d_data, n, 1);
  CHECK(cudaGetLastError());
  CHECK(cuLaunchKernel(negate, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr));
  add<<<blocks, threads, 0, stream>>>(d_data, n, 5);
  CHECK(cudaGetLastError());
  CHECK(cuMemcpyDtoHAsync(data.data(), address, bytes, stream));
  CHECK(cudaStreamSynchronize(stream));

  CHECK(cuModuleUnload(module));
  CHECK(cuDevicePrimaryCtxRelease(device));
  // The runtime is still a user, so the context and all that it owns are still there.
  CHECK(cudaFree(d_data));
  CHECK(cudaStreamDestroy(stream));

  // Additions are rounded in the same way on a CPU and a GPU: no tolerance is needed.
  return primer::verdict(primer::all_equal(data, expected));
}
