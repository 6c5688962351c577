// The Driver API's contexts.
#include "api/entry.h"
#include "device/context.h"
#include "device/host_thread.h"
#include "device/process.h"

namespace cuemu::api {
namespace {

void create_context(CUcontext* result, unsigned flags, CUdevice device) {
  required(result);
  check_device(device);
  auto& context = Object::create<Context>(device);
  context.set_flags(flags);
  context.activate();
  host_thread().contexts.push(&context);
  put_handle(result, context);
}

void refuse_affinity(int parameters) {
  if (parameters > 0) refuse("a context with execution affinity is not supported by the emulator");
}

Context& given_or_current(CUcontext handle) {
  if (!handle) return current_context();
  auto& context = lookup<Context>(handle);
  context.check();
  return context;
}

}  // namespace

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return driver([&] { put_handle(&required(context), retain_primary_context(device)); });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driver([&] { release_primary_context(device); });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return driver([&] { primary_context(device).reset(); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return driver([&] { primary_context(device).set_flags(flags); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return driver([&] {
    put(flags, primary_context(device).flags());
    put(active, primary_context(device).is_active());
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return driver([&] { create_context(context, flags, device); });
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*affinities*/, int count,
                        unsigned flags, CUdevice device) {
  return driver([&] {
    refuse_affinity(count);
    create_context(context, flags, device);
  });
}

#if CUDA_VERSION >= 12050
CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                        CUdevice device) {
  return driver([&] {
    refuse_affinity(parameters ? parameters->numExecAffinityParams : 0);
    create_context(context, flags, device);
  });
}
#endif

CUresult cuCtxDestroy(CUcontext handle) {
  return driver([&] {
    require(handle != nullptr);
    auto& context = lookup<Context>(handle);
    require(!context.is_primary() && context.is_active(), cudaErrorDeviceUninitialized);
    context.reset();
    if (top_context() == &context) set_top_context(nullptr);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return driver([&] { host_thread().contexts.push(&lookup<Context>(context)); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return driver([&] {
    require(top_context() != nullptr, cudaErrorDeviceUninitialized);
    put_if_wanted(context, host_thread().contexts.pop()->handle<CUcontext>());
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driver([&] { set_top_context(context ? &lookup<Context>(context) : nullptr); });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driver(
      [&] { put(context, top_context() ? top_context()->handle<CUcontext>() : nullptr); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return driver([&] {
    require(top_context() != nullptr, cudaErrorDeviceUninitialized);
    put(device, top_context()->device());
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return driver([&] { put(device, given_or_current(context).device()); });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return driver([&] { given_or_current(context).synchronize(); });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return driver([&] { put(flags, current_context().flags()); });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return driver([&] { current_context().set_flags(flags); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return driver([&] { put(id, given_or_current(context).id()); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return driver([&] {
    given_or_current(context);
    put(version, 3020);  // contexts last changed in CUDA 3.2
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return driver([&] {
    require_flags(flags, 0);
    current_context().enable_peer(lookup<Context>(peer));
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return driver([&] { current_context().disable_peer(lookup<Context>(peer)); });
}

}  // extern "C"
}  // namespace cuemu::api
