// Tells a thread that returns before a barrier from one that goes around it.
#pragma once

#include "checks/code/functions.h"

namespace cuemu::checks {

// Whether a thread can finish without reaching the instruction, and without running any of the
// code that follows it. If not, a thread that finished without it has gone around it.
bool can_return_before(const exec::Kernel& kernel, exec::CodePoint code);

}  // namespace cuemu::checks
