// The other way to pass arguments: one buffer, laid out as the kernel's parameters are.

#include <cuda.h>

void launch_rescale(CUfunction rescale, CUstream stream, size_t n, double gain, int offset,
                    CUdeviceptr in, CUdeviceptr out) {
  struct {
    CUdeviceptr out, in;
    size_t n;
    float gain, offset;
  } packed{out, in, n, static_cast<float>(gain), static_cast<float>(offset)};
  size_t size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  const auto blocks = static_cast<unsigned>(n / 64 + 1);
  cuLaunchKernel(rescale, blocks, 1, 1, 64, 1, 1, 0, stream, nullptr, extra);
  cuStreamSynchronize(stream);
}
