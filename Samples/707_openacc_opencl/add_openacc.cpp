// OpenACC: annotate the loop, and the compiler writes the rest.
// This is a file of its own because GCC cannot offload from a .cu that nvcc has rewritten.

#include <openacc.h>

#include "versions.h"

std::string add_with_openacc(const float* a, const float* b, float* sum, size_t n) {
#ifndef OFFLOAD
  // This build has no GPU code for the loop, and GCC's runtime would stop if it chose a GPU.
  acc_set_device_type(acc_device_host);
#endif

#pragma acc parallel loop copyin(a[0 : n], b[0 : n]) copyout(sum[0 : n])
  for (size_t i = 0; i < n; ++i) sum[i] = a[i] + b[i];

  // With no accelerator to use, the loop runs on the CPU and nothing warns you. So ask.
  return acc_get_device_type() == acc_device_host ? "the host CPU (not offloaded)"
                                                  : "an accelerator";
}
