// Prints what a CUDA call returns, or what an expression comes to, beside its text.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>

inline const char* name_of(cudaError_t status) { return cudaGetErrorName(status); }

inline const char* name_of(CUresult status) {
  const char* name = "unknown";
  cuGetErrorName(status, &name);
  return name;
}

#define SHOW(...) std::printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__))
#define VALUE(...) std::printf("  %s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))
