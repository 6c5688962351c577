// What only the source can tell: `if (i >= n) return; rest` and `if (i < n) { rest }` compile alike
// at the end of a kernel.
#pragma once

#include "exec/site.h"

namespace cuemu::checks {

// Whether the learner may have written a return ahead of the instruction, or in a loop around it,
// in its function or in a caller. True if the source cannot be read.
bool source_may_return_before(exec::CodePoint code);

}  // namespace cuemu::checks
