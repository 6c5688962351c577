// The work that the host has queued, and does not yet know to be over.
#pragma once

#include <map>
#include <vector>

#include "checks/ledger.h"
#include "device/observer.h"

namespace cuemu::checks {

class UnwaitedWork {
 public:
  void on_enqueue(const device::Operation& operation);
  void on_host_wait(const device::Clock& clock);

  bool empty() const { return work_.empty(); }
  const device::Clock& host_clock() const { return host_clock_; }
  // Then the host may know more than its calls show.
  bool may_signal_host() const { return signalling_ > 0; }

  void report_at_exit(Ledger& ledger) const;

 private:
  struct Work {
    device::Moment moment;
    device::Call call;
    const exec::Kernel* kernel = nullptr;
    bool downloads = false;
    bool signals = false;
  };

  std::vector<Work> work_;
  size_t signalling_ = 0;
  std::map<const exec::Kernel*, bool> signals_;
  device::Clock host_clock_;
};

}  // namespace cuemu::checks
