// A Driver API program on a mock driver, whose cuInit returns what --code says.
// It is linked with no CUDA library at all, so it builds only if helper.h pulls in no runtime.
#include "helper.h"

CUresult cuInit(unsigned Flags) { return static_cast<CUresult>(Flags); }

// Like the toolkit's stub, this driver cannot name the error that says it is a stub.
CUresult cuGetErrorName(CUresult error, const char** pStr) {
  if (error == CUDA_ERROR_STUB_LIBRARY) return error;
  *pStr = "THE_NAME";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  if (error == CUDA_ERROR_STUB_LIBRARY) return error;
  *pStr = "the meaning";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = 12040;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice /*dev*/) {
  *pi = attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 12 : 0;
  return CUDA_SUCCESS;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "fail a Driver API call");
  const auto code = static_cast<unsigned>(options.number("code", 0, "what cuInit returns", 0, 999));
  options.finish();
  primer::require_memory(primer::bytes<float>(10), 40);
  CHECK(cuInit(code));
  const std::vector<float> values = primer::random_floats(10, options.seed());
  return primer::verdict(primer::all_close(values, values, 0));
}
