#include "checks/race/footprint.h"

namespace cuemu::checks {

std::optional<uint64_t> BulkAccess::overlap(uint64_t range_begin, uint64_t range_end) const {
  if (range_end <= address || range_begin >= end()) return std::nullopt;
  // The first row that ends after the range begins.
  const uint64_t offset = std::max(range_begin, address) - address;
  size_t z = extent.depth > 1 ? offset / slice_pitch : 0;
  size_t y = extent.height > 1 ? (offset - z * slice_pitch) / pitch : 0;
  if (y < extent.height && row(y, z) + extent.width <= range_begin) ++y;
  if (y >= extent.height) {
    y = 0;
    ++z;
  }
  const uint64_t first = std::max(range_begin, row(y, z));
  return first < range_end ? std::optional(first) : std::nullopt;
}

void Footprint::add(const BulkAccess& access, const History& history) {
  // Whatever races with a superseded access races with its successor too.
  std::erase_if(bulk_, [&](const BulkAccess& old) {
    return old.stamp.site == access.stamp.site && old.address == access.address &&
           old.end() == access.end() && old.pitch == access.pitch &&
           history.ordered(old.stamp.task, access.stamp.task);
  });
  bulk_.push_back(access);
  asked_for_ = 0;
}

std::span<const BulkAccess> Footprint::unordered_with(TaskId task, const History& history) {
  if (task != asked_for_) {
    asked_for_ = task;
    unordered_.clear();
    for (const BulkAccess& access : bulk_) {
      if (!history.ordered(access.stamp.task, task)) unordered_.push_back(access);
    }
  }
  return unordered_;
}

}  // namespace cuemu::checks
