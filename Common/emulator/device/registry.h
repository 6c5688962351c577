// The runtime names a kernel or a variable by the address of its stand-in on the host. Code that
// nvcc generates says which is which as the program starts.
#pragma once

#include <string>

#include "device/module.h"

namespace cuemu::device {

void register_kernel(const void* stub, Library& library, const std::string& name);
void register_variable(const void* shadow, Library& library, const std::string& name);
// The host reaches a __managed__ variable through a pointer, which bind_managed_variables sets.
void register_managed_variable(void** pointer, Library& library, const std::string& name);
void bind_managed_variables(Library& library);

// These take a stub, a CUkernel or a CUfunction, and look in the current context.
Kernel& kernel_of(const void* function);
Function& function_of(const void* function);

memory::AllocationRef variable_of(const void* symbol);

}  // namespace cuemu::device
