// Exercise 501: a launch through the Driver API. README.md has the task.
//
// Check: make check EXERCISE=501

#include <cuda.h>

#include "helper.h"

// The kernel is rescale(float* out, const float* in, size_t n, float gain, float offset).
void launch_rescale(CUfunction rescale, CUstream stream, size_t n, double gain, int offset,
                    CUdeviceptr in, CUdeviceptr out) {
  // TODO: pack the kernel's arguments.
  // TODO: launch a thread for each element, in the stream.
}
