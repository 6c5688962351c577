// Remembers which calls allocated and freed each piece of memory.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "checks/ledger.h"
#include "device/observer.h"

namespace cuemu::checks {

// Safe to call from any thread.
class Allocations {
 public:
  void on_allocate(const memory::Allocation& allocation, const device::Call& call);
  void on_free(const memory::Allocation& allocation, const device::Call& call);

  // "`table`", or "the 4000 bytes from cudaMalloc (argument 1)".
  std::string name(const memory::Allocation& allocation,
                   const exec::Launch* launch = nullptr) const;
  // "element 3 of 128 in shared `tile`", for the first lane of the access.
  std::string name(const exec::Access& access, const exec::Launch& launch) const;
  // Adds notes that say where it was allocated and freed, if those lines are known.
  void add_history(report::Finding& finding, const memory::Allocation& allocation) const;

  void report_leaks(Ledger& ledger) const;

 private:
  struct Record {
    size_t size = 0;
    device::Call allocated;
    std::optional<device::Call> freed;
  };

  std::optional<Record> record_of(const memory::Allocation& allocation) const;

  mutable std::mutex mutex_;
  std::map<uint64_t, Record> records_;  // by id; variables have none
  std::deque<uint64_t> freed_;          // the oldest are forgotten
};

}  // namespace cuemu::checks
