// Gathers the bytes of one request into the lines of the caches.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "exec/spread.h"
#include "report/counts.h"
#include "timing/trace.h"
#include "timing/units.h"

namespace cuemu::timing {

class Lines {
 public:
  struct Line {
    uint64_t line;
    unsigned sectors;
    unsigned bytes;
  };

  void add(exec::Span span) {
    using report::kSectorBytes;
    for (uint64_t begin = span.begin, end = 0; begin < span.end; begin = end) {
      const uint64_t line = begin / kLineBytes;
      end = std::min(span.end, (line + 1) * kLineBytes);
      unsigned after = line > highest_ ? 0 : count_;
      while (after > 0 && lines_[after - 1].line != line) --after;
      if (after == 0) {
        lines_.at(count_) = {line, 0, 0};
        after = ++count_;
        highest_ = std::max(highest_, line);
      }
      lines_[after - 1].sectors |=
          (2U << (end - 1) / kSectorBytes % 4) - (1U << begin / kSectorBytes % 4);
      lines_[after - 1].bytes += end - begin;
    }
  }

  template <class Test>
  void erase_if(Test test) {
    count_ = std::remove_if(lines_.begin(), lines_.begin() + count_, test) - lines_.begin();
  }

  void append_to(WarpTrace& warp, Touch::Kind kind) const {
    for (const auto& [line, sectors, bytes] : std::span(lines_).first(count_))
      warp.touches.push_back({line, sectors, std::min(bytes, kLineBytes), kind, warp.turn});
  }

 private:
  std::array<Line, exec::kWarpSize> lines_;  // a lane's bytes are aligned, and so in one line
  unsigned count_ = 0;
  uint64_t highest_ = 0;
};

// Remembers the sectors that blocks have loaded. A block would find them in L1 the next time.
class RecentLoads {
 public:
  bool is_repeat(const Lines::Line& wanted, uint64_t block, uint32_t turn) {
    loads_.resize(kLoadsRemembered);
    const uint64_t hash = scatter(wanted.line);
    const auto tag = static_cast<uint32_t>((hash >> 32) + block);
    Load& load = loads_[hash % kLoadsRemembered];
    // Warps run one after another, so a later one may have been first to ask.
    const unsigned had = load.tag == tag && load.turn <= turn ? load.sectors : 0;
    if ((wanted.sectors & ~had) == 0) return true;
    load = {tag, had | wanted.sectors, turn};
    return false;
  }

 private:
  static constexpr size_t kLoadsRemembered = 2048;

  struct Load {
    uint32_t tag = 0;  // of the line and the block
    uint32_t sectors : 4 = 0;
    uint32_t turn : 28 = 0;
  };
  std::vector<Load> loads_;
};

}  // namespace cuemu::timing
