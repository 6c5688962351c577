// A solution to exercise 501.

#include <cuda.h>

#include "helper.h"

// The kernel is rescale(float* out, const float* in, size_t n, float gain, float offset).
void launch_rescale(CUfunction rescale, CUstream stream, size_t n, double gain, int offset,
                    CUdeviceptr in, CUdeviceptr out) {
  // The driver copies bytes and converts nothing, so each variable has its parameter's very type.
  auto float_gain = static_cast<float>(gain);
  auto float_offset = static_cast<float>(offset);
  void* arguments[] = {&out, &in, &n, &float_gain, &float_offset};

  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  CHECK(cuLaunchKernel(rescale, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr));
}
