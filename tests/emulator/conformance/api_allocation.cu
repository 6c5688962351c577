// Pitched, pinned, registered, managed and stream-ordered memory, and what a pointer says of
// itself.
#include <cstdint>
#include <cstdlib>

#include "show.h"

__global__ void increment(int* p) { ++*p; }

void describe(const char* what, const void* pointer) {
  cudaPointerAttributes where = {};
  const cudaError_t status = cudaPointerGetAttributes(&where, pointer);
  std::printf("%s: status %d, type %d, device %d, usable on the device %d, on the host %d\n", what,
              status, where.type, where.device, where.devicePointer == pointer,
              where.hostPointer == pointer);
}

void pitched() {
  void* p = nullptr;
  size_t pitch = 0;
  for (size_t width : {1, 512, 513, 4000}) {
    cudaMallocPitch(&p, &pitch, width, 3);
    std::printf("width %zu has pitch %zu\n", width, pitch);
    cudaFree(p);
  }
  SHOW(cudaMallocPitch(&p, &pitch, 0, 3));
  VALUE(p == nullptr);
  SHOW(cudaMallocPitch(&p, &pitch, 1 << 20, size_t{1} << 30));
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMalloc(&p, SIZE_MAX));
  VALUE(p == nullptr);
  SHOW(cudaMalloc(&p, 4));
  describe("device", p);
  cudaFree(p);
  describe("freed", p);
  describe("null", nullptr);
}

void pinned() {
  int *p = nullptr, *alias = nullptr, local = 0;
  unsigned flags = 0;
  SHOW(cudaMallocHost(&p, 0));
  VALUE(p == nullptr);
  SHOW(cudaHostAlloc(&p, 64, 0x100));
  SHOW(cudaHostAlloc(&p, 64, cudaHostAllocPortable | cudaHostAllocWriteCombined));
  SHOW(cudaHostGetFlags(&flags, p));
  VALUE(flags);
  SHOW(cudaFreeHost(p));
  SHOW(cudaMallocHost(&p, 64));
  SHOW(cudaHostGetFlags(&flags, p + 1));
  VALUE(flags);
  SHOW(cudaHostGetDevicePointer(&alias, p + 2, 0));
  VALUE(alias - p);
  SHOW(cudaHostGetDevicePointer(&alias, p, 1));
  SHOW(cudaHostGetDevicePointer(&alias, &local, 0));
  SHOW(cudaHostGetFlags(&flags, &local));
  describe("pinned", p + 1);
  SHOW(cudaHostRegister(p, 64, 0));
  SHOW(cudaHostUnregister(p));
  SHOW(cudaFree(p));
  SHOW(cudaFreeHost(p));
  SHOW(cudaFreeHost(&local));
  SHOW(cudaFreeHost(nullptr));
}

void registered() {
  int* p = static_cast<int*>(std::aligned_alloc(4096, 8192));
  int* alias = nullptr;
  *p = 41;
  SHOW(cudaHostUnregister(p));
  SHOW(cudaHostRegister(p, 0, 0));
  SHOW(cudaHostRegister(nullptr, 64, 0));
  SHOW(cudaHostRegister(p, 8192, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(p + 16, 64, 0));
  SHOW(cudaHostGetDevicePointer(&alias, p, 0));
  increment<<<1, 1>>>(alias);
  SHOW(cudaDeviceSynchronize());
  VALUE(*p);
  describe("registered", p);
  SHOW(cudaFreeHost(p));
  SHOW(cudaHostUnregister(p + 1));
  SHOW(cudaHostUnregister(p));
  describe("unregistered", p);
}

void managed() {
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
  const auto prefetch = [&](void* p, size_t n) { return cudaMemPrefetchAsync(p, n, gpu, 0); };
#else
  const int gpu = 0;
  const auto prefetch = [&](void* p, size_t n) { return cudaMemPrefetchAsync(p, n, gpu); };
#endif
  int *p = nullptr, *device = nullptr, answer = 0;
  const auto ask = [&](cudaMemRangeAttribute what) {
    return cudaMemRangeGetAttribute(&answer, 4, what, p, 4096) == cudaSuccess ? answer : -99;
  };
  cudaMalloc(&device, 64);
  SHOW(cudaMallocManaged(&p, 0));
  SHOW(cudaMallocManaged(&p, 64, 0));
  SHOW(cudaMallocManaged(&p, 4096));
  describe("managed", p + 1);
  VALUE(ask(cudaMemRangeAttributeReadMostly));
  VALUE(ask(cudaMemRangeAttributePreferredLocation));
  VALUE(ask(cudaMemRangeAttributeLastPrefetchLocation));
  VALUE(ask(cudaMemRangeAttributeAccessedBy));
  SHOW(prefetch(p, 4096));
  SHOW(prefetch(device, 64));
  SHOW(cudaMemAdvise(p, 4096, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(p, 4096, cudaMemAdviseSetPreferredLocation, gpu));
  SHOW(cudaMemAdvise(p, 4096, cudaMemAdviseSetAccessedBy, gpu));
  SHOW(cudaMemAdvise(device, 64, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaDeviceSynchronize());
  VALUE(ask(cudaMemRangeAttributeReadMostly));
  VALUE(ask(cudaMemRangeAttributePreferredLocation));
  VALUE(ask(cudaMemRangeAttributeLastPrefetchLocation));
  VALUE(ask(cudaMemRangeAttributeAccessedBy));
  SHOW(cudaStreamAttachMemAsync(nullptr, p, 0, cudaMemAttachHost));
  SHOW(cudaStreamAttachMemAsync(nullptr, p, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, p, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(nullptr, device, 0, cudaMemAttachGlobal));
  SHOW(cudaFreeHost(p));
  SHOW(cudaFree(p));
}

void stream_ordered() {
  cudaStream_t stream;
  cudaMemPool_t pool, own;
  uint64_t value = 0;
  int *p = nullptr, result = 0;
  const auto ask = [&](cudaMemPoolAttr what) {
    value = 0;
    cudaMemPoolGetAttribute(pool, what, &value);
    return value;
  };
  cudaStreamCreate(&stream);
  SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
  VALUE(ask(cudaMemPoolAttrReleaseThreshold));
  VALUE(ask(cudaMemPoolReuseAllowOpportunistic));
  value = 1 << 20;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value));
  VALUE(ask(cudaMemPoolAttrReleaseThreshold));
  SHOW(cudaMallocAsync(&p, 0, stream));
  VALUE(p == nullptr);
  SHOW(cudaFreeAsync(nullptr, stream));
  SHOW(cudaMallocAsync(&p, 4096, stream));
  VALUE(ask(cudaMemPoolAttrUsedMemCurrent));
  cudaMemsetAsync(p, 0, 4, stream);
  increment<<<1, 1, 0, stream>>>(p);
  cudaMemcpyAsync(&result, p, 4, cudaMemcpyDeviceToHost, stream);
  SHOW(cudaFreeAsync(p, stream));
  SHOW(cudaStreamSynchronize(stream));
  VALUE(result);
  VALUE(ask(cudaMemPoolAttrUsedMemCurrent));
  VALUE(ask(cudaMemPoolAttrUsedMemHigh));
  SHOW(cudaFreeAsync(&result, stream));
  SHOW(cudaMallocAsync(&p, size_t{1} << 50, stream));
  SHOW(cudaMalloc(&p, 64));
  SHOW(cudaFreeAsync(p, stream));
  SHOW(cudaMemPoolTrimTo(pool, 0));
  SHOW(cudaMemPoolDestroy(pool));

  cudaMemPoolProps properties = {};
  SHOW(cudaMemPoolCreate(&own, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  SHOW(cudaMemPoolCreate(&own, &properties));
  SHOW(cudaMallocFromPoolAsync(&p, 64, own, stream));
  SHOW(cudaDeviceSetMemPool(0, own));
  SHOW(cudaDeviceGetMemPool(&pool, 0));
  VALUE(pool == own);
  SHOW(cudaStreamSynchronize(stream));
  SHOW(cudaFree(p));
  SHOW(cudaMemPoolDestroy(own));
  SHOW(cudaDeviceGetMemPool(&pool, 0));
  VALUE(pool == own);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  pitched();
  pinned();
  registered();
  managed();
  stream_ordered();
}
