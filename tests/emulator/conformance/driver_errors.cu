// What the Driver API answers to misuse, and a kernel loaded from PTX text. Link with -lcuda.
#include <cuda.h>

#include <cstdio>

const char* name(CUresult status) {
  const char* text = "unknown";
  cuGetErrorName(status, &text);
  return text;
}
#define SHOW(call) std::printf("%-88s %s\n", #call, name(call))

const char* const kPtx = R"(
.version 7.0
.target sm_75
.address_size 64
.global .align 4 .u32 offset = 5;
.visible .entry squares(.param .u64 out) {
  .reg .b32 %r<4>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [out];
  cvta.to.global.u64 %rd1, %rd1;
  mov.u32 %r1, %tid.x;
  ld.global.u32 %r2, [offset];
  mad.lo.s32 %r3, %r1, %r1, %r2;
  mul.wide.u32 %rd2, %r1, 4;
  add.s64 %rd3, %rd1, %rd2;
  st.global.u32 [%rd3], %r3;
  ret;
})";
const char* const kBrokenPtx =
    ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { frobnicate; }";
const char* const kFuturePtx =
    ".version 99.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }";

int main() {
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr out, global;
  size_t bytes;
  const char* text = "unset";
  SHOW(cuGetErrorString(static_cast<CUresult>(12345), &text));
  std::printf("an unknown code gives null: %d\n", text == nullptr);
  SHOW(cuDeviceGet(&device, 0));
  SHOW(cuInit(1));
  SHOW(cuInit(0));
  SHOW(cuDeviceGet(&device, 99));
  SHOW(cuDeviceGet(&device, 0));
  SHOW(cuMemAlloc(&out, 16));
  SHOW(cuDevicePrimaryCtxRetain(&context, device));
  SHOW(cuCtxSetCurrent(context));
  SHOW(cuMemAlloc(&out, 0));
  SHOW(cuMemAlloc(&out, 16));
  SHOW(cuModuleLoad(&module, "no-such-file.ptx"));
  SHOW(cuModuleLoadData(&module, "this is not a module"));
  SHOW(cuModuleLoadData(&module, kBrokenPtx));
  SHOW(cuModuleLoadData(&module, kFuturePtx));
  SHOW(cuModuleLoadData(&module, kPtx));
  SHOW(cuModuleGetFunction(&kernel, module, "cubes"));
  SHOW(cuModuleGetFunction(&kernel, module, "squares"));
  SHOW(cuModuleGetGlobal(&global, &bytes, module, "offset"));
  void* args[] = {&out};
  SHOW(cuLaunchKernel(kernel, 1, 1, 1, 2048, 1, 1, 0, nullptr, args, nullptr));
  SHOW(cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, args, nullptr));
  unsigned host[4];
  SHOW(cuMemcpyDtoH(host, out, sizeof host));
  std::printf("%u %u %u %u, global of %zu bytes\n", host[0], host[1], host[2], host[3], bytes);
  SHOW(cuMemFree(out));
  SHOW(cuMemFree(out));
  SHOW(cuModuleUnload(module));
}
