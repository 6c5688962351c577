// The one lock over all of the devices' state.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

namespace cuemu::device {

// The device's thread holds it nearly all the time that it works, and a plain mutex would let it
// starve the host. So this one knows who waits.
class Lock {
 public:
  void lock() {
    ++waiting_;
    mutex_.lock();
    --waiting_;
    ++turns_;
  }
  void unlock() { mutex_.unlock(); }

  // For the holder: lets a burst of calls through, though not an endless one.
  void give_way() {
    constexpr int kMostPauses = 8;
    bool wanted = waiting_ > 0;
    for (int pauses = 0; wanted && pauses < kMostPauses; ++pauses) {
      const uint64_t turns_before = turns_;
      mutex_.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      mutex_.lock();
      wanted = waiting_ > 0 || turns_ != turns_before;
    }
  }

 private:
  std::mutex mutex_;
  std::atomic<int> waiting_ = 0;
  uint64_t turns_ = 0;
};

}  // namespace cuemu::device
