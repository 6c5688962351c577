// Plays the accesses of a launch through the caches, to find what reaches L2 and DRAM.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "timing/cache.h"
#include "timing/shape.h"
#include "timing/slices.h"
#include "timing/trace.h"

namespace cuemu::timing {

class Traffic {
 public:
  Traffic(const Card& card, const Shape& shape, Cache& l2)
      : card_(card), shape_(shape), l2_(l2), atomics_(card), hot_lines_(card) {}

  // The blocks of a wave run side by side, so their warps take turns. Fills in their touches.
  void play(std::span<BlockTrace> wave);

  double dram_bytes() const { return dram_bytes_; }
  double dram_cycles() const { return dram_cost_ * card_.gigahertz / card_.dram_gigabytes; }
  double hot_line_cycles() const { return hot_lines_.cycles(); }
  double atomic_cycles() const { return atomics_.cycles(); }

 private:
  void play(Touch& touch, Cache* l1);
  void shorten_if_halo(Touch& touch);
  Cache::Line& line_in_l2(Touch& touch);
  void read_l2(Touch& touch, unsigned sectors);
  void write_l2(Touch& touch);
  void add_to_hot_lines(const Touch& touch, double turns);
  void complete_oldest(Touch& touch);
  void move_dram(Touch& touch, unsigned sectors, bool scattered = true);

  const Card& card_;
  const Shape& shape_;
  Cache& l2_;
  std::map<unsigned, Cache> l1_;  // of the SMs that are followed
  Slices atomics_;
  Slices hot_lines_;  // that are written again and again, or read past L1
  uint64_t hot_requests_ = 0;
  double stretch_ = 1;               // of the block in hand
  std::deque<uint64_t> unfinished_;  // lines in which a store left a sector partly written
  uint16_t visit_ = 0;               // counts the turns of all warps
  uint64_t last_read_ = 0;
  uint64_t awaited_line_ = 0;                   // in this visit
  std::array<uint64_t, 16> completed_pages_{};  // the latest, by their hashes
  double dram_bytes_ = 0;
  double dram_cost_ = 0;
};

// What a copy, or a kernel that was not watched, leaves in L2.
void warm(Cache& l2, uint64_t address, uint64_t bytes, bool dirty, const Card& card);

}  // namespace cuemu::timing
