// The driver, opened at run time: a program that uses it starts even where there is none.
#pragma once

#include <cuda.h>  // for the types alone: nothing of it is linked

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "helper.h"

// The library is never closed: the driver must outlive everything that was made with it.
inline void* find_in_driver(const char* name) {
#ifdef _WIN32
  static const HMODULE library =
      LoadLibraryExA("nvcuda.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  void* function = library ? reinterpret_cast<void*>(GetProcAddress(library, name)) : nullptr;
#else
  // With the ".1": plain libcuda.so is for the linker, and is often a stub or absent.
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library ? dlsym(library, name) : nullptr;
#endif
  if (!library)
    primer::skip("no NVIDIA driver. Install one, or use the emulator: make run EMULATE=1");
  if (!function) primer::skip(primer::format("the driver is too old to have %s. Update it", name));
  return function;
}

// cuda.h defines cuMemAlloc as cuMemAlloc_v2, and so on. Passing the name through a second macro
// expands it before it is quoted, so the symbol that is found matches the type that is declared.
#define QUOTED(name) #name
#define FROM_DRIVER(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find_in_driver(QUOTED(name)))

struct Driver {
  FROM_DRIVER(cuInit);
  FROM_DRIVER(cuDriverGetVersion);
  FROM_DRIVER(cuGetErrorName);
  FROM_DRIVER(cuDeviceGet);
  FROM_DRIVER(cuDeviceGetAttribute);
  FROM_DRIVER(cuDevicePrimaryCtxRetain);
  FROM_DRIVER(cuDevicePrimaryCtxRelease);
  FROM_DRIVER(cuCtxSetCurrent);
  FROM_DRIVER(cuCtxGetDevice);
  FROM_DRIVER(cuModuleLoadDataEx);
  FROM_DRIVER(cuModuleGetFunction);
  FROM_DRIVER(cuModuleGetGlobal);
  FROM_DRIVER(cuModuleUnload);
  FROM_DRIVER(cuMemGetInfo);
  FROM_DRIVER(cuMemAlloc);
  FROM_DRIVER(cuMemFree);
  FROM_DRIVER(cuMemcpyHtoD);
  FROM_DRIVER(cuMemcpyDtoH);
  FROM_DRIVER(cuMemsetD8);
  FROM_DRIVER(cuLaunchKernel);
};

// The first call opens the library and looks up every function.
inline const Driver& load_driver() {
  static const Driver driver;
  return driver;
}

// CHECK would call cuGetErrorName directly, and so link the driver. This overload takes its place.
inline primer::Failure describe_failure(CUresult status) {
  const Driver& driver = load_driver();
  const char* name = nullptr;
  driver.cuGetErrorName(status, &name);
  primer::Failure failure{name ? name : primer::format("error %d", status), status};
  CUdevice device = 0;
  driver.cuDriverGetVersion(&failure.driver_version);
  driver.cuCtxGetDevice(&device);
  driver.cuDeviceGetAttribute(&failure.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  driver.cuDeviceGetAttribute(&failure.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return failure;
}
