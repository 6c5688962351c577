#include "checks/host/page_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "checks/naming.h"

namespace cuemu::checks {
namespace {

// A host that works through a large array is not stopped at every page of it.
constexpr size_t kMostTouches = 64;

uint64_t page_floor(uint64_t address) {
  static const uint64_t page_bytes = sysconf(_SC_PAGESIZE);
  return address - address % page_bytes;
}
uint64_t page_ceiling(uint64_t address) { return -page_floor(-address); }

void set_protection(uint64_t begin, uint64_t end, int protection) {
  mprotect(reinterpret_cast<void*>(begin), end - begin, protection);
}
void unprotect(uint64_t begin, uint64_t end) { set_protection(begin, end, PROT_READ | PROT_WRITE); }
void unprotect(const memory::Allocation& allocation) {
  unprotect(allocation.address, page_ceiling(allocation.address + allocation.size));
}

size_t bytes_spanned(const device::Region& region, const device::Extent& extent) {
  return region.row(extent.height - 1, extent.depth - 1) + extent.width - region.address;
}

}  // namespace

void PageGuard::Range::protect() const {
  set_protection(begin, end, readable ? PROT_READ : PROT_NONE);
}

void PageGuard::on_allocate(const memory::AllocationRef& allocation) {
  if (allocation->kind != memory::Kind::Pinned && allocation->kind != memory::Kind::Managed) return;
  const std::scoped_lock lock(mutex_);
  guardable_[allocation->address] = allocation;
}

void PageGuard::on_free(const memory::AllocationRef& allocation) {
  const std::scoped_lock lock(mutex_);
  if (guardable_.erase(allocation->address) == 0) return;
  unprotect(*allocation);
  std::erase_if(ranges_,
                [&](const Range& range) { return range.allocation->id == allocation->id; });
}

void PageGuard::on_enqueue(const device::Operation& operation) {
  const std::scoped_lock lock(mutex_);
  if (const exec::Launch* const launch = launch_of(operation)) {
    guard(operation, *launch);
  } else if (const auto* const copy = std::get_if<device::Copy>(&operation.work)) {
    if (copy->extent.empty()) return;
    guard(operation, copy->from, bytes_spanned(copy->from, copy->extent), true);
    guard(operation, copy->to, bytes_spanned(copy->to, copy->extent), false);
  }
}

// What a kernel will touch is not known yet: its arguments and the managed variables stand for it.
void PageGuard::guard(const device::Operation& operation, const exec::Launch& launch) {
  for (const auto& [address, allocation] : guardable_) {
    if (!allocation->name.empty() || argument_into(launch, *allocation) != 0) {
      guard(operation, {address, 0, 0, allocation}, allocation->size, false);
    }
  }
}

// A page that is shared with other data is left open, unless there is no other: a system call that
// met a protected page would fail, in a correct program.
void PageGuard::guard(const device::Operation& operation, const device::Region& region,
                      size_t bytes, bool readable) {
  const memory::AllocationRef& allocation = region.allocation;
  if (allocation == nullptr || !guardable_.contains(allocation->address)) return;
  const uint64_t end = region.address + bytes;
  const bool to_the_end = end == allocation->address + allocation->size;
  Range range{allocation, page_ceiling(region.address),
              to_the_end ? page_ceiling(end) : page_floor(end), readable, operation.moment};
  if (range.begin >= range.end) {
    range.begin = page_floor(region.address);
    range.end = page_ceiling(end);
  }
  std::erase_if(ranges_, [&](const Range& old) {
    return old.begin == range.begin && old.end == range.end && old.readable == readable &&
           operation.clock.covers(old.until);
  });
  ranges_.push_back(range);
  range.protect();
  if (readable) protect_again(range.begin, range.end);
}

void PageGuard::on_host_wait(const device::Clock& host_clock) {
  const std::scoped_lock lock(mutex_);
  const auto over = std::ranges::partition(
      ranges_, [&](const Range& range) { return !host_clock.covers(range.until); });
  const std::vector<Range> lifted(over.begin(), over.end());
  ranges_.erase(over.begin(), over.end());
  for (const Range& range : lifted) {
    unprotect(range.begin, range.end);
    protect_again(range.begin, range.end);
  }
}

// Where ranges overlap, the stricter protection goes on last.
void PageGuard::protect_again(uint64_t begin, uint64_t end) const {
  for (const bool readable : {true, false}) {
    for (const Range& range : ranges_) {
      if (range.readable == readable && range.begin < end && begin < range.end) range.protect();
    }
  }
}

void PageGuard::set_trusting(bool trusting) {
  const std::scoped_lock lock(mutex_);
  trusting_ = trusting;
}

bool PageGuard::on_fault(const HostAccess& access) {
  const std::scoped_lock lock(mutex_);
  const auto above = guardable_.upper_bound(access.address);
  if (above == guardable_.begin()) return false;
  const memory::AllocationRef& allocation = std::prev(above)->second;
  if (access.address >= page_ceiling(allocation->address + allocation->size)) return false;

  if (trusting_ || touches_.size() >= kMostTouches) {
    unprotect(*allocation);
  } else {
    unprotect(page_floor(access.address), page_ceiling(access.address + 1));
    if (allocation->contains(access.address)) touches_.push_back({allocation, access});
  }
  return true;
}

std::vector<PageGuard::Touch> PageGuard::take_touches() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(touches_, {});
}

}  // namespace cuemu::checks
