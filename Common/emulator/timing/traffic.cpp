#include "timing/traffic.h"

#include <bit>
#include <cmath>
#include <utility>

#include "report/counts.h"

namespace cuemu::timing {
namespace {

constexpr unsigned kWaysOfL1 = 32;
constexpr unsigned kWidestHalo = 16;  // bytes
constexpr unsigned kLinesForEachUnfinished = 6;
// The measured latency is of lines that the near half of L2 has copied. Not all have been.
constexpr uint16_t kFromTheFarHalf = 25;
constexpr uint16_t kToTheFarHalf = 190;  // where half of all atomics must go
constexpr unsigned kLinesInAPage = 16;   // of DRAM
constexpr float kPcieLatency = 2000;
// In a slice of L2.
constexpr double kTurnsOfALoad = 0.4;
constexpr double kTurnsOfAStore = 0.85;  // of up to half a line
constexpr float kLongestWait = 2.5;

// Each line has its own latency, so a warp that needs many lines waits longer for the last. The
// times are spread exponentially, but for the longest, and have a mean of 1.
uint16_t latency_of(uint64_t line, Wait wait) {
  static const auto quantiles = [] {
    std::array<float, 64> table{};
    for (size_t i = 0; i < table.size(); ++i) {
      const float time = std::min(-std::log((i + 0.5F) / table.size()), kLongestWait);
      table[i] = time / (1 - std::exp(-kLongestWait));
    }
    return table;
  }();
  return static_cast<uint16_t>(wait.least + wait.spread * quantiles[scatter(line) % 64]);
}

// DRAM and the host's memory are read two sectors at a time.
unsigned in_pairs(unsigned sectors) {
  return ((sectors & 0b0011) != 0 ? 0b0011 : 0) | ((sectors & 0b1100) != 0 ? 0b1100 : 0);
}

void read_host(Touch& touch, unsigned sectors) {
  touch.missed = in_pairs(sectors);
  touch.latency = kPcieLatency;
}

}  // namespace

void Traffic::play(std::span<BlockTrace> wave) {
  struct Cursor {
    std::span<Touch> rest;
    Cache* l1;
    double stretch;
  };
  std::vector<Cursor> cursors;
  for (BlockTrace& block : wave) {
    Cache* const l1 = block.followed
                          ? &l1_.try_emplace(block.sm, shape_.l1_bytes, kWaysOfL1).first->second
                          : nullptr;
    for (WarpTrace& warp : block.warps) cursors.push_back({warp.touches, l1, block.stretch()});
  }
  for (uint32_t turn = 0; !cursors.empty(); ++turn) {
    l2_.begin_round();
    for (auto& [sm, l1] : l1_) l1.begin_round();
    for (size_t i = 0; i < cursors.size(); ++i) {
      Cursor& cursor = cursors[i];
      // Each warp's touches lie apart, and a wave's are more than the host's cache holds.
      const std::span<Touch> ahead = cursors[std::min(i + 4, cursors.size() - 1)].rest;
      __builtin_prefetch(ahead.data());
      __builtin_prefetch(ahead.data() + std::min<size_t>(ahead.size(), 4));
      stretch_ = cursor.stretch;
      ++visit_;
      awaited_line_ = 0;
      for (; !cursor.rest.empty() && cursor.rest.front().turn == turn;
           cursor.rest = cursor.rest.subspan(1)) {
        play(cursor.rest.front(), cursor.l1);
      }
    }
    std::erase_if(cursors, [](const Cursor& cursor) { return cursor.rest.empty(); });
  }
  atomics_.end_wave();
  hot_lines_.end_wave();
}

void Traffic::play(Touch& touch, Cache* l1) {
  touch.missed = touch.latency = touch.dram_bytes = 0;
  Cache::Line evicted;
  if (touch.kind == Touch::OnHost || (touch.kind == Touch::LoadFromHost && l1 == nullptr)) {
    touch.missed = touch.sectors;
    touch.latency = kPcieLatency;
  } else if (touch.kind == Touch::Store) {
    // A store goes through to L2, and leaves a copy behind.
    if (l1 != nullptr) l1->find(touch.line, evicted).valid |= touch.sectors;
    write_l2(touch);
  } else if (touch.kind == Touch::Atomic || touch.kind == Touch::FloatAtomic) {
    read_l2(touch, touch.sectors);
    line_in_l2(touch).dirty |= touch.sectors;
    touch.latency += scatter(touch.line / 32) % 2 * kToTheFarHalf;
    atomics_.add(touch, stretch_ * touch.amount);
  } else if (touch.kind == Touch::LoadPastL1 || l1 == nullptr) {
    read_l2(touch, touch.sectors);
  } else {
    Cache::Line& line = l1->find(touch.line, evicted);
    const unsigned absent = touch.sectors & ~line.valid;
    if (absent != 0) {
      touch.kind == Touch::Load ? read_l2(touch, absent) : read_host(touch, absent);
      line.valid |= touch.missed;
      line.arriving |= touch.missed;
      line.latency = touch.latency;
    }
    // A warp waits for a line that is on its way, but only once.
    const bool waits = (line.arriving & touch.sectors) != 0 &&
                       (std::exchange(line.waiter, visit_) != visit_ || absent != 0);
    touch.latency = waits ? line.latency : static_cast<uint16_t>(card_.l1_latency);
    if (waits) shorten_if_halo(touch);
  }
}

// A few bytes beside a line that the warp has just waited for are in its neighbour's line, which
// was asked for at the same time.
void Traffic::shorten_if_halo(Touch& touch) {
  if (touch.amount > kWidestHalo) {
    awaited_line_ = touch.line;
  } else if (touch.line == awaited_line_ + 1 || touch.line + 1 == awaited_line_ ||
             touch.line == awaited_line_) {
    touch.latency = static_cast<uint16_t>(card_.l2_latency.least);
  }
}

// A sector that is only partly written must be read before it is written back.
Cache::Line& Traffic::line_in_l2(Touch& touch) {
  Cache::Line evicted;
  Cache::Line& line = l2_.find(touch.line, evicted);
  move_dram(touch, evicted.dirty & ~evicted.valid);
  move_dram(touch, evicted.dirty);
  return line;
}

void Traffic::read_l2(Touch& touch, unsigned sectors) {
  touch.missed = sectors;
  Cache::Line& line = line_in_l2(touch);
  const unsigned fetched = in_pairs(sectors & ~line.valid);
  if (fetched == 0 && touch.kind == Touch::LoadPastL1) add_to_hot_lines(touch, kTurnsOfALoad);
  // A line next to the last that was read is in the same page of DRAM, and costs only its bytes.
  if (fetched != 0)
    move_dram(touch, fetched, touch.line - std::exchange(last_read_, uint64_t{touch.line}) > 1);
  line.valid |= fetched;
  line.arriving |= fetched;
  touch.latency = (line.arriving & sectors) != 0
                      ? latency_of(touch.line, card_.dram_latency)
                      : latency_of(touch.line, card_.l2_latency) + kFromTheFarHalf;
}

void Traffic::write_l2(Touch& touch) {
  Cache::Line& line = line_in_l2(touch);
  const bool was_open = (line.dirty & ~line.valid) != 0;
  if ((line.dirty & touch.sectors) != 0)
    add_to_hot_lines(touch, kTurnsOfAStore * (touch.amount > kLineBytes / 2 ? 2 : 1));
  line.dirty |= touch.sectors;
  if ((touch.sectors & ~line.valid) == 0) return;
  const unsigned open = line.dirty & ~line.valid;
  const unsigned written = line.written + touch.amount;
  const bool whole = written >= std::popcount(open) * report::kSectorBytes;
  if (whole) line.valid |= open;
  line.written = whole ? 0 : written;
  if (whole || was_open) return;
  unfinished_.push_back(touch.line);
  if (unfinished_.size() > card_.l2_bytes / kLineBytes / kLinesForEachUnfinished)
    complete_oldest(touch);
}

// So few cannot matter, and a small launch is spared the queues.
void Traffic::add_to_hot_lines(const Touch& touch, double turns) {
  constexpr unsigned kRequestsIgnored = 256;
  if (++hot_requests_ > kRequestsIgnored) hot_lines_.add(touch, stretch_ * turns);
}

// L2 keeps only so many sectors that are partly written. The oldest is then completed from DRAM and
// written back, while the store waits.
void Traffic::complete_oldest(Touch& touch) {
  const uint64_t oldest = unfinished_.front();
  unfinished_.pop_front();
  Cache::Line evicted;
  Cache::Line& line = l2_.find(oldest, evicted);
  const unsigned open = line.dirty & ~line.valid;
  if (open == 0) return;
  const uint64_t page = oldest / kLinesInAPage;
  const bool scattered =
      std::exchange(completed_pages_[scatter(page) % completed_pages_.size()], page) != page;
  move_dram(touch, open, scattered);
  move_dram(touch, open, scattered);
  line.valid |= open;
  line.dirty &= ~open;
  line.written = 0;
  touch.missed = scattered ? std::min(4 * std::popcount(open), 15) : 1;
}

void Traffic::move_dram(Touch& touch, unsigned sectors, bool scattered) {
  if (sectors == 0) return;
  const float bytes = static_cast<float>(std::popcount(sectors) * report::kSectorBytes);
  const float cost = std::max(bytes, scattered ? card_.dram_least_bytes : 0);
  touch.dram_bytes += static_cast<uint16_t>(cost);
  dram_bytes_ += stretch_ * bytes;
  dram_cost_ += stretch_ * cost;
}

void warm(Cache& l2, uint64_t address, uint64_t bytes, bool dirty, const Card& card) {
  const uint64_t end = address + bytes;
  // Only the end of a long range can stay.
  address = end - std::min<uint64_t>(bytes, uint64_t{card.l2_bytes} * 3 / 2);
  Cache::Line evicted;
  for (uint64_t line = address / kLineBytes; line * kLineBytes < end; ++line) {
    Cache::Line& kept = l2.find(line, evicted);
    kept.valid = 0b1111;
    if (dirty) kept.dirty = kept.valid;
  }
}

}  // namespace cuemu::timing
