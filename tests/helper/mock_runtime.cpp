// Stands in for the runtime's queries and events, so that helper.h can meet any machine on any
// machine. The pretended GPU has compute capability 8.6 and 100 GB/s of memory bandwidth.
#include "mock_runtime.h"

#include <cuda_runtime.h>

struct CUevent_st {
  float recorded_ms = 0;
};

Machine& machine() {
  static Machine state;
  return state;
}

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = machine().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int /*device*/) {
  switch (attr) {
    case cudaDevAttrComputeCapabilityMajor:
      *value = 8;
      return cudaSuccess;
    case cudaDevAttrComputeCapabilityMinor:
      *value = 6;
      return cudaSuccess;
    case cudaDevAttrMemoryClockRate:
      *value = 1'000'000;
      return cudaSuccess;
    case cudaDevAttrGlobalMemoryBusWidth:
      *value = 400;
      return cudaSuccess;
    default:
      return cudaErrorInvalidValue;
  }
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = machine().free_bytes;
  *total = 2 * machine().free_bytes;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  ++machine().live_events;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  --machine().live_events;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  event->recorded_ms = machine().clock_ms;
  machine().calls += 'r';
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) {
  machine().calls += 's';
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = end->recorded_ms - start->recorded_ms;
  return cudaSuccess;
}
