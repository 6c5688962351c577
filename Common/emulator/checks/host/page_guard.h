// Sees the host touch pinned and managed memory that unfinished work may be using.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "checks/host/segv.h"
#include "device/observer.h"

namespace cuemu::checks {

// Protects the host's view of the pages until the host has waited; the emulator has a view of its
// own. The first touch of a page is recorded and let through. Whether it was a mistake is for the
// race detector to say.
class PageGuard {
 public:
  struct Touch {
    memory::AllocationRef allocation;
    HostAccess access;
  };

  void on_allocate(const memory::AllocationRef& allocation);
  void on_free(const memory::AllocationRef& allocation);
  void on_enqueue(const device::Operation& operation);
  void on_host_wait(const device::Clock& host_clock);
  // While this is set, touches are let through unrecorded.
  void set_trusting(bool trusting);

  // From the signal handler. Returns false if the address is none of the guard's business.
  bool on_fault(const HostAccess& access);
  std::vector<Touch> take_touches();

 private:
  struct Range {
    memory::AllocationRef allocation;
    uint64_t begin = 0;  // both on page boundaries
    uint64_t end = 0;
    bool readable = false;
    device::Moment until;

    void protect() const;
  };

  void guard(const device::Operation& operation, const device::Region& region, size_t bytes,
             bool readable);
  void protect_again(uint64_t begin, uint64_t end) const;
  void guard(const device::Operation& operation, const exec::Launch& launch);

  std::mutex mutex_;
  std::map<uint64_t, memory::AllocationRef> guardable_;  // by address
  std::vector<Range> ranges_;
  std::vector<Touch> touches_;
  bool trusting_ = false;
};

}  // namespace cuemu::checks
