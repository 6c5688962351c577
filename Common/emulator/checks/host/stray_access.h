// Words the host's use of a device pointer, or of pinned or managed memory that it has freed.
#pragma once

#include <optional>

#include "checks/allocations.h"
#include "checks/host/segv.h"

namespace cuemu::checks {

// Nothing if the fault has no connection with CUDA's memory.
std::optional<report::Finding> explain_stray_access(const HostAccess& access,
                                                    const memory::Memory& memory,
                                                    const Allocations& allocations);

}  // namespace cuemu::checks
