// Fails a CHECK with the status of the library that the argument names. The libraries' headers are
// real. The functions that name their errors are not, so that no library need be linked.
#ifdef HELPER_FIRST
#include "helper.h"
#endif

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
const char* cublasGetStatusName(cublasStatus_t /*status*/) { return "named by cublas"; }
#endif
#if __has_include(<cudnn.h>)
#include <cudnn.h>
const char* cudnnGetErrorString(cudnnStatus_t /*status*/) { return "named by cudnn"; }
#endif
#if __has_include(<nvrtc.h>)
#include <nvrtc.h>
const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "named by nvrtc"; }
#endif

#ifndef HELPER_FIRST
#include "helper.h"
#endif

int main(int /*argc*/, char** argv) {
  const std::string library = argv[1];
#if __has_include(<cublas_v2.h>)
  CHECK(CUBLAS_STATUS_SUCCESS);
  if (library == "cublas") CHECK(CUBLAS_STATUS_NOT_INITIALIZED);
#endif
#if __has_include(<cudnn.h>)
  CHECK(CUDNN_STATUS_SUCCESS);
  if (library == "cudnn") CHECK(CUDNN_STATUS_NOT_INITIALIZED);
#endif
#if __has_include(<nvrtc.h>)
  CHECK(NVRTC_SUCCESS);
  if (library == "nvrtc") CHECK(NVRTC_ERROR_COMPILATION);
#endif
  if (library == "int") CHECK(100);  // as MPI returns; the number of cudaErrorNoDevice, too
  if (library == "runtime") CHECK(cudaSetDevice(0));
  primer::skip(library + " is not installed");
}
