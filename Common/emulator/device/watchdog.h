// Reasons to stop a program from outside its kernels: a signal, the deadline, a deadlock.
#pragma once

#include <optional>

#include "device/observer.h"

namespace cuemu::device {

// Turns SIGINT and SIGTERM into requests to stop, unless the program handles them itself.
void catch_interrupts();

std::optional<Stop> requested_stop();

// Makes the reports, and ends the process as that request would have.
[[noreturn]] void end_stopped_process(Stop stop);

// Decides whether kernels that wait for a write from outside will wait for ever.
class DeadlockDetector {
 public:
  void note_progress() { quiet_since_.reset(); }
  // Call it again and again for as long as every kernel is stuck.
  bool is_deadlocked();

 private:
  std::optional<double> quiet_since_;
  double last_look_ = 0;
};

}  // namespace cuemu::device
