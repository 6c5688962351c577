#include "checks/host/stray_access.h"

#include "checks/advice.h"
#include "report/host_place.h"
#include "report/wording.h"

namespace cuemu::checks {

std::optional<report::Finding> explain_stray_access(const HostAccess& access,
                                                    const memory::Memory& memory,
                                                    const Allocations& allocations) {
  using report::cat;
  const memory::AllocationRef allocation = memory.nearest(access.address);
  const bool inside = allocation != nullptr && allocation->contains(access.address);
  const bool on_device = memory::is_device_address(access.address);
  if (!on_device && (!inside || !allocation->freed())) return std::nullopt;

  const std::string deed = cat("the host ", access.writes ? "writes " : "reads ",
                               inside ? cat("byte ", access.address - allocation->address, " in ",
                                            allocations.name(*allocation))
                                      : "address " + report::hex(access.address));
  report::Finding finding{
      .kind = on_device ? report::Kind::DevicePointer : report::Kind::UseAfterFree,
      .place = report::host_place(access.call.callers),
      .message = deed + (on_device ? ", which only a kernel can reach" : ", after they were freed"),
      .advice = on_device ? advice::kDevicePointer : advice::kUseAfterFree};
  if (inside) allocations.add_history(finding, *allocation);
  return finding;
}

}  // namespace cuemu::checks
