// What has been done to one allocation since the host last waited for everything.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "checks/race/history.h"
#include "checks/race/shadow.h"
#include "device/observer.h"

namespace cuemu::checks {

// One side of a copy, a memset, a stream-ordered free or an access by the host.
struct BulkAccess {
  Stamp stamp;
  uint64_t address = 0;
  size_t pitch = 0;
  size_t slice_pitch = 0;
  device::Extent extent;

  uint64_t row(size_t y, size_t z) const { return address + y * pitch + z * slice_pitch; }
  uint64_t end() const { return row(extent.height - 1, extent.depth - 1) + extent.width; }
  // The first address that it shares with a range.
  std::optional<uint64_t> overlap(uint64_t range_begin, uint64_t range_end) const;
};

class Footprint {
 public:
  // Kernels' accesses are kept cell by cell.
  Shadow& shadow() { return shadow_; }

  // The others are kept whole, so that a copy costs no shadow memory.
  void add(const BulkAccess& access, const History& history);
  std::span<const BulkAccess> unordered_with(TaskId task, const History& history);

 private:
  Shadow shadow_;
  std::vector<BulkAccess> bulk_;
  // The last answer: a kernel asks the same question for each of its accesses.
  TaskId asked_for_ = 0;
  std::vector<BulkAccess> unordered_;
};

}  // namespace cuemu::checks
