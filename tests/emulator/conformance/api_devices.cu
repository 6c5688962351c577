// Attributes that compute capabilities 8.0 and 9.0 share, limits, flags, resets and error texts.
#include <initializer_list>

#include "show.h"

__device__ int counter = 5;
__global__ void increment() { ++counter; }

void attributes() {
  for (int attribute :
       {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 14, 15, 17, 18,  19,  20,  30,  31, 35,
        39, 41, 51, 78, 79, 80, 82, 83, 84, 86, 89, 90, 91, 95, 99, 100, 101, 106, 111, 115}) {
    int value = -1;
    cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0);
    std::printf("attribute %d is %d\n", attribute, value);
  }
  int value = 0;
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  cudaDeviceProp p;
  SHOW(cudaGetDeviceProperties(&p, -1));
  SHOW(cudaGetDeviceProperties(&p, 0));
  VALUE(p.sharedMemPerBlock);
  VALUE(p.maxThreadsDim[2]);
  VALUE(p.maxGridSize[0]);
  VALUE(p.totalConstMem);
  VALUE(p.regsPerMultiprocessor);
  VALUE(p.cooperativeLaunch);
  SHOW(cudaChooseDevice(&value, &p));
  char bus[32];
  SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  SHOW(cudaDeviceGetByPCIBusId(&value, bus));
  SHOW(cudaDeviceGetByPCIBusId(&value, "0000:ee:1f.0"));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  VALUE(value);
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 99));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));
}

// These differ from card to card, and are shown against its attributes.
void limits_of_the_card() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  size_t value = 0;
  for (const int asked : {-1, 1, card.l2CacheSize / 4 + 1, card.l2CacheSize, 0}) {
    if (asked >= 0) SHOW(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, asked));
    cudaDeviceGetLimit(&value, cudaLimitPersistingL2CacheSize);
    VALUE(value * 16 / card.l2CacheSize);
  }
  SHOW(cuCtxGetLimit(&value, CUlimit(7)));
  VALUE(value == card.sharedMemPerBlockOptin);
  SHOW(cuCtxSetLimit(CUlimit(7), 1));
  SHOW(cuCtxGetLimit(&value, CUlimit(8)));
  VALUE(value);
  SHOW(cuCtxGetLimit(&value, CUlimit(9)));
}

void settings() {
  size_t value = 0;
  for (int limit = 0; limit < 6; ++limit) {
    value = 0;
    const cudaError_t status = cudaDeviceGetLimit(&value, cudaLimit(limit));
    // The buffer of printf grows with the number of multiprocessors.
    std::printf("limit %d: status %d, %zu\n", limit, status, limit == 1 ? value > 0 : value);
  }
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize);
  VALUE(value);
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  cudaDeviceGetLimit(&value, cudaLimitStackSize);
  VALUE(value);
  SHOW(cudaDeviceSetLimit(cudaLimit(99), 1));
  limits_of_the_card();
  unsigned flags = 0;
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  SHOW(cudaGetDeviceFlags(&flags));
  VALUE(flags);
  SHOW(cudaSetDeviceFlags(0x10000));
  cudaFuncCache cache;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  SHOW(cudaDeviceGetCacheConfig(&cache));
  VALUE(cache);
  int least = 0, greatest = 0;
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  VALUE(least);
  VALUE(greatest);
}

void reset() {
  void* p = nullptr;
  int value = 0;
  size_t heap = 0;
  cudaMalloc(&p, 64);
  increment<<<1, 1>>>();
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  VALUE(value);
  SHOW(cudaSetDevice(99));
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(p));
  SHOW(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  VALUE(value);
  cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
  VALUE(heap);
}

void error_texts() {
  for (int code : {0,   1,   2,   3,   4,   9,   12,  13,  17,  21,  34,  35,  46,   52,  98,  100,
                   101, 200, 201, 209, 215, 217, 218, 222, 301, 400, 401, 500, 600,  700, 701, 702,
                   704, 705, 709, 710, 712, 713, 714, 715, 716, 717, 718, 719, 720,  800, 801, 803,
                   900, 901, 902, 903, 904, 905, 906, 907, 908, 910, 912, 999, 12345}) {
    const char *name = nullptr, *text = nullptr;
    cuGetErrorName(CUresult(code), &name);
    cuGetErrorString(CUresult(code), &text);
    std::printf("%d %s: %s | %s: %s\n", code, cudaGetErrorName(cudaError_t(code)),
                cudaGetErrorString(cudaError_t(code)), name ? name : "-", text ? text : "-");
  }
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  attributes();
  settings();
  reset();
  error_texts();
}
