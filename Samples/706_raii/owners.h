// Owners for CUDA's resources. This file needs nothing else of the project: copy it.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

namespace gpu {

inline void throw_if_failed(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clear it, or the next launch's check would report it a second time
  throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
}

// For destructors. One that threw while another exception was on its way would end the program.
inline void log_if_failed(cudaError_t status, const char* what) noexcept {
  if (status != cudaSuccess) std::fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
}

struct FreeDevice {
  void operator()(void* memory) const { log_if_failed(cudaFree(memory), "cudaFree"); }
};
struct FreePinned {
  void operator()(void* memory) const { log_if_failed(cudaFreeHost(memory), "cudaFreeHost"); }
};
struct DestroyEvent {
  void operator()(cudaEvent_t event) const {
    log_if_failed(cudaEventDestroy(event), "cudaEventDestroy");
  }
};
// cudaStreamDestroy does not wait, and work still in the stream may be using other owners' memory.
struct FinishStream {
  void operator()(cudaStream_t stream) const {
    log_if_failed(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
    log_if_failed(cudaStreamDestroy(stream), "cudaStreamDestroy");
  }
};

// T, not T[], for device memory: the host gets no [] with which to index it.
template <class T>
using DeviceArray = std::unique_ptr<T, FreeDevice>;
template <class T>
using PinnedArray = std::unique_ptr<T[], FreePinned>;
using Event = std::unique_ptr<CUevent_st, DestroyEvent>;
using Stream = std::unique_ptr<CUstream_st, FinishStream>;

template <class T>
size_t array_bytes(size_t count) {
  if (count > SIZE_MAX / sizeof(T)) throw std::length_error("the array's size overflows");
  return count * sizeof(T);
}

template <class T>
DeviceArray<T> make_device_array(size_t count) {
  T* memory = nullptr;
  throw_if_failed(cudaMalloc(&memory, array_bytes<T>(count)), "cudaMalloc");
  return DeviceArray<T>(memory);
}

template <class T>
PinnedArray<T> make_pinned_array(size_t count) {
  T* memory = nullptr;
  throw_if_failed(cudaMallocHost(&memory, array_bytes<T>(count)), "cudaMallocHost");
  return PinnedArray<T>(memory);
}

inline Event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  throw_if_failed(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return Event(event);
}

inline Stream make_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  throw_if_failed(cudaStreamCreateWithFlags(&stream, flags), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

}  // namespace gpu

#define GPU_TRY(call) ::gpu::throw_if_failed((call), #call)
