// A set-associative cache of 128-byte lines, which replaces the least recently used.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "timing/units.h"

namespace cuemu::timing {

class Cache {
 public:
  struct Line {
    uint32_t tag = 0;
    uint32_t used = 0;
    // A bit for each sector.
    uint8_t valid = 0;
    uint8_t arriving = 0;  // asked for in this round, so that whoever wants it waits too
    uint8_t dirty = 0;
    uint8_t written = 0;   // bytes, of the sectors that are dirty but not valid
    uint16_t latency = 0;  // of those arriving
    uint16_t waiter = 0;   // the last visit of a warp that waited for them
  };

  explicit Cache(size_t bytes, unsigned ways = 8)
      : ways_(ways),
        sets_(std::max<size_t>(bytes / kLineBytes / ways_, 8)),
        lines_(sets_ * ways_) {}

  void clear() { cleared_ = clock_; }
  void begin_round() { round_ = clock_; }

  // Makes room for the line if it is absent, and leaves in `evicted` what stood there.
  Line& find(uint64_t line, Line& evicted) {
    // Neighbouring lines go to neighbouring sets, which is kind to the host's own cache.
    const uint64_t hash = scatter(line / 8);
    const auto tag = static_cast<uint32_t>(hash >> 32);
    const size_t index = ((hash & UINT32_MAX) * sets_ >> 32) + line % 8;
    Line* const set = &lines_[(index < sets_ ? index : index - sets_) * ways_];
    ++clock_;
    Line* found = std::find_if(set, set + ways_, [&](const Line& way) { return way.tag == tag; });
    if (found == set + ways_) {
      found = std::max_element(set, set + ways_,
                               [&](const Line& a, const Line& b) { return age(a) < age(b); });
    }
    const bool live = age(*found) < clock_ - cleared_;
    if (!live || found->tag != tag) {
      if (live) evicted = *found;
      *found = {tag};
    }
    if (age(*found) >= clock_ - round_) found->arriving = 0;
    found->used = static_cast<uint32_t>(clock_);
    return *found;
  }

 private:
  uint32_t age(const Line& line) const { return static_cast<uint32_t>(clock_) - line.used; }

  unsigned ways_;
  size_t sets_;
  std::vector<Line> lines_;
  uint64_t clock_ = 0;
  uint64_t cleared_ = 0;
  uint64_t round_ = 0;
};

}  // namespace cuemu::timing
