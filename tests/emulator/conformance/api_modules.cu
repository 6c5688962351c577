// Code loaded at run time: JIT options, the linker, libraries, and NVRTC's output.
// Flags: -lnvrtc
#include <nvrtc.h>

#include <cstring>
#include <string>
#include <vector>

#include "show.h"

const std::string kHead = ".version 7.0\n.target sm_75\n.address_size 64\n";
const std::string kCallee = kHead + R"(
.visible .func (.param .b32 result) triple(.param .b32 x) {
  .reg .b32 %r;
  ld.param.b32 %r, [x];
  mul.lo.s32 %r, %r, 3;
  st.param.b32 [result], %r;
  ret;
})";
const std::string kCaller = kHead + R"(
.extern .func (.param .b32 result) triple(.param .b32 x);
.visible .entry apply(.param .u64 out, .param .u32 x) {
  .reg .b32 %r;
  .reg .b64 %p;
  .param .b32 argument;
  .param .b32 result;
  ld.param.u32 %r, [x];
  st.param.b32 [argument], %r;
  call (result), triple, (argument);
  ld.param.b32 %r, [result];
  ld.param.u64 %p, [out];
  st.u32 [%p], %r;
  ret;
})";
const char* const kSource = R"(
__device__ int offset = 100;
extern "C" __global__ void apply(int* out, int x) { *out = x + offset; }
)";

CUdeviceptr out;

int result() {
  int value = 0;
  return cuMemcpyDtoH(&value, out, sizeof value) == CUDA_SUCCESS ? value : -1;
}

int apply(CUfunction function, int x) {
  void* arguments[] = {&out, &x};
  const CUresult status =
      cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  return status == CUDA_SUCCESS ? result() : -status;
}

CUresult add(CUlinkState link, std::string ptx) {
  return cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "x", 0, nullptr,
                       nullptr);
}

void logs() {
  char log[256] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CUmodule module;
  SHOW(cuModuleLoadDataEx(&module, (kHead + ".entry k() { oops; }").c_str(), 2, options, values));
  VALUE(std::strstr(log, "line 4") != nullptr);
  VALUE(reinterpret_cast<size_t>(values[1]) > 0);
  SHOW(cuModuleLoadData(&module, kCaller.c_str()));
  SHOW(cuModuleLoadData(&module, nullptr));
  SHOW(cuModuleLoadData(&module, ""));
  CUfunction function;
  SHOW(cuModuleLoadData(&module, kCallee.c_str()));
  SHOW(cuModuleGetFunction(&function, module, "triple"));
}

void linking() {
  CUlinkState link;
  CUmodule module;
  CUfunction function;
  void* image;
  size_t size;
  SHOW(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(add(link, kCaller));
  SHOW(cuLinkComplete(link, &image, &size));
  SHOW(cuLinkDestroy(link));
  cuLinkCreate(0, nullptr, nullptr, &link);
  SHOW(add(link, kHead + "oops"));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "no-such-file.ptx", 0, nullptr, nullptr));
  cuLinkDestroy(link);
  cuLinkCreate(0, nullptr, nullptr, &link);
  SHOW(add(link, kCaller));
  SHOW(add(link, kCallee));
  SHOW(cuLinkComplete(link, &image, &size));
  const std::vector<char> saved(static_cast<char*>(image), static_cast<char*>(image) + size);
  SHOW(cuLinkDestroy(link));
  SHOW(cuModuleLoadData(&module, saved.data()));
  SHOW(cuModuleGetFunction(&function, module, "apply"));
  VALUE(apply(function, 5));

  struct {
    CUdeviceptr out;
    int x;
  } packed = {out, 7};
  size = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  VALUE(result());
  SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, extra, extra));
  for (size_t given : {8, 16, 64}) {
    size = given;
    std::printf("%zu bytes for 12: %s\n", given,
                name_of(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra)));
  }
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  int grid, block;
  SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 200));
  VALUE(block);
  SHOW(cuModuleGetGlobal(nullptr, &size, module, "nothing"));
  SHOW(cuModuleUnload(module));
}

void compiled_at_run_time() {
  int major, minor;
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  const std::string architecture = "-arch=sm_" + std::to_string(10 * major + minor);
  const char* option = architecture.c_str();
  nvrtcProgram program;
  size_t size = 0;
  nvrtcCreateProgram(&program, kSource, "apply.cu", 0, nullptr, nullptr);
  VALUE(nvrtcCompileProgram(program, 1, &option));
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  nvrtcDestroyProgram(&program);

  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  CUdeviceptr offset;
  SHOW(cuLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  SHOW(cuLibraryGetKernel(&kernel, library, "nothing"));
  SHOW(cuLibraryGetKernel(&kernel, library, "apply"));
  SHOW(cuKernelGetFunction(&function, kernel));
  VALUE(apply(function, 1));
  SHOW(cuLibraryGetGlobal(&offset, &size, library, "offset"));
  SHOW(cuMemsetD32(offset, 200, 1));
  VALUE(apply(reinterpret_cast<CUfunction>(kernel), 2));
  SHOW(cuLibraryUnload(library));
}

__global__ void negate(int* to, int x) { *to = -x; }

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaSetDevice(0);
  cuMemAlloc(&out, sizeof(int));
  logs();
  linking();
  compiled_at_run_time();
  CUfunction function;
  SHOW(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(negate)));
  VALUE(apply(function, 9));
}
