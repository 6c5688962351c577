// Vector clocks: what the program's streams, events and waits promise about the order of its work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cuemu::device {

// The n-th operation of a timeline: a chain of operations, each ordered after the one before. It
// mostly follows one stream. Ticks count from 1.
struct Moment {
  uint32_t timeline = 0;
  uint32_t tick = 0;

  bool operator==(const Moment&) const = default;
};

// The latest moment of each timeline that is certain to be over.
class Clock {
 public:
  bool covers(Moment moment) const { return tick(moment.timeline) >= moment.tick; }
  uint32_t tick(uint32_t timeline) const { return timeline < ticks_.size() ? ticks_[timeline] : 0; }

  void include(Moment moment) {
    if (ticks_.size() <= moment.timeline) ticks_.resize(moment.timeline + 1);
    ticks_[moment.timeline] = std::max(ticks_[moment.timeline], moment.tick);
  }
  void include(const Clock& other) {
    if (ticks_.size() < other.ticks_.size()) ticks_.resize(other.ticks_.size());
    for (size_t i = 0; i < other.ticks_.size(); ++i) {
      ticks_[i] = std::max(ticks_[i], other.ticks_[i]);
    }
  }

 private:
  std::vector<uint32_t> ticks_;
};

}  // namespace cuemu::device
