// Expect: half of a double

#include <cuda.h>

#include "helper.h"

void launch_rescale(CUfunction rescale, CUstream stream, size_t n, double gain, int offset,
                    CUdeviceptr in, CUdeviceptr out) {
  auto float_offset = static_cast<float>(offset);
  void* arguments[] = {&out, &in, &n, &gain, &float_offset};

  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  CHECK(cuLaunchKernel(rescale, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr));
}
