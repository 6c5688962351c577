// The Driver API's contexts and memory, and how the runtime shares them.
#include <thread>

#include "show.h"

CUcontext current() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

int primary_is_active() {
  unsigned flags;
  int active = -1;
  cuDevicePrimaryCtxGetState(0, &flags, &active);
  return active;
}

CUresult create(CUcontext* context) {
#if CUDA_VERSION >= 13000
  return cuCtxCreate(context, nullptr, 0, 0);
#else
  return cuCtxCreate(context, 0, 0);
#endif
}

void contexts() {
  CUcontext primary, own, popped;
  CUdevice device;
  CUdeviceptr p;
  void* q;
  int version;
  SHOW(cuDriverGetVersion(&version));
  SHOW(cuCtxGetCurrent(&own));
  SHOW(cuInit(0));
  SHOW(cuCtxGetDevice(&device));
  SHOW(cuCtxPopCurrent(&popped));
  SHOW(cuCtxSynchronize());
  SHOW(cuStreamSynchronize(nullptr));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(current() == nullptr);
  VALUE(primary_is_active());
  SHOW(cuCtxPushCurrent(primary));
  SHOW(cuMemAlloc(&p, 64));
  SHOW(cuCtxDestroy(primary));
  SHOW(create(&own));
  VALUE(current() == own);
  std::thread([] { VALUE(current() == nullptr); }).join();
  SHOW(cuMemsetD8(p, 0, 64));
  SHOW(cudaMalloc(&q, 64));
  VALUE(current() == own);
  SHOW(cuCtxDestroy(own));
  VALUE(current() == primary);
  SHOW(cuMemFree(reinterpret_cast<CUdeviceptr>(q)));
  CUmodule module;
  const char* ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }";
  SHOW(cuModuleLoadData(&module, ptx));
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(primary_is_active());
  SHOW(cuMemAlloc(&p, 64));
  SHOW(cuModuleUnload(module));
  SHOW(cuCtxSetCurrent(nullptr));
  VALUE(current() == nullptr);
  SHOW(cudaSetDevice(0));
  VALUE(current() == primary);
  VALUE(primary_is_active());
}

void memory() {
  CUdeviceptr p, base;
  size_t pitch, size;
  unsigned host[8] = {};
  unsigned type = 0;
  SHOW(cuMemAllocPitch(&p, &pitch, 16, 2, 3));
  SHOW(cuMemAllocPitch(&p, &pitch, 16, 2, 4));
  SHOW(cuMemGetAddressRange(&base, &size, p + 5));
  VALUE(base == p);
  VALUE(size);
  SHOW(cuMemGetAddressRange(&base, &size, reinterpret_cast<CUdeviceptr>(host)));
  SHOW(cuMemsetD2D32(p, pitch, 0x01020304, 4, 2));
  SHOW(cuMemsetD16(p + 4, 0xabcd, 3));
  SHOW(cuMemsetD32(p + 2, 0, 1));
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = p;
  copy.srcPitch = pitch;
  copy.srcXInBytes = 4;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = host;
  copy.dstPitch = 16;
  copy.WidthInBytes = 12;
  copy.Height = 2;
  SHOW(cuMemcpy2D(&copy));
  for (unsigned word : host) std::printf("%08x ", word);
  std::printf("\n");
  copy.dstPitch = 8;
  SHOW(cuMemcpy2D(&copy));
  SHOW(cuMemcpy(reinterpret_cast<CUdeviceptr>(host), p, 4));
  SHOW(cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(host), host + 1, 4));
  SHOW(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, p));
  VALUE(type);
  SHOW(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_HOST_POINTER, p));
  const auto pageable = reinterpret_cast<CUdeviceptr>(host);
  SHOW(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pageable));
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* answer = &type;
  SHOW(cuPointerGetAttributes(1, &asked, &answer, pageable));
  VALUE(type);
  SHOW(cuMemFree(0));
  SHOW(cudaFree(reinterpret_cast<void*>(p)));
  SHOW(cuMemAllocHost(&answer, 0));
  SHOW(cuMemAllocManaged(&p, 0, CU_MEM_ATTACH_GLOBAL));
}

void entry_points() {
  void* function = nullptr;
  CUdriverProcAddressQueryResult found;
  SHOW(cuGetProcAddress("cuMemAlloc", &function, 12000, 0, &found));
  CUdeviceptr p;
  SHOW(reinterpret_cast<CUresult (*)(CUdeviceptr*, size_t)>(function)(&p, 64));
  SHOW(cuGetProcAddress("cuCtxCreate", &function, 11000, 0, &found));
  CUcontext context;
  SHOW(reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(function)(&context, 0, 0));
  SHOW(cuCtxDestroy(context));
  SHOW(cuGetProcAddress("cuNoSuchThing", &function, 12000, 0, &found));
  VALUE(found);
  VALUE(function == nullptr);
  SHOW(cuGetProcAddress("cuMemAlloc_v2", &function, 12000, 0, &found));
  VALUE(found);
  SHOW(cuGetProcAddress("cuMemAllocAsync", &function, 10000, 0, &found));
  VALUE(found);
  SHOW(cuGetProcAddress("cuInit", &function, 99000, 0, &found));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  contexts();
  memory();
  entry_points();
}
