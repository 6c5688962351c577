// What a block did, kept until the rest of its wave has run.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/site.h"

namespace cuemu::timing {

// Instructions that stand one after another in a function, and were executed so.
struct Run {
  exec::CodePoint first;
  uint32_t length = 0;
  uint32_t repeats = 1;
};

enum class Need : uint8_t {
  Shared,
  SharedRetried,
  Constant,
  Global,
  Local,
  Bulk,
  Selects,   // among registers, in place of a local access
  Parting,   // of lanes, at a branch
  SlowPath,  // of a routine, for rare values
  Matching,  // of values, a turn for each that is different
};

inline constexpr uint64_t kLocalLines = uint64_t{1} << 43;  // where those of local memory begin

// What one instruction of a warp needed, beyond its fixed price.
struct Request {
  uint32_t at = 0;     // counts the instructions that the warp had executed before
  uint16_t turns = 0;  // of the unit that serves it
  Need need = Need::Global;
  // The updates by which a retried atomic lengthens the block's longest queue, or the misses of a
  // constant that hold up other warps.
  uint8_t queued = 0;
  // Its touches. For a retried atomic, the most lanes at one address; for a constant, its misses.
  uint16_t parts = 0;
};

// The part of a request that lies in one line of global or local memory.
struct Touch {
  enum Kind : uint8_t { Load, LoadPastL1, Store, Atomic, FloatAtomic, LoadFromHost, OnHost };

  uint64_t line : 44 = 0;
  uint64_t sectors : 4 = 0;  // a bit for each
  uint64_t amount : 8 = 0;   // bytes; for an atomic, which has one sector, its turns
  uint64_t kind : 8 = Load;
  uint32_t turn = 0;  // the warp's
  // The rest is what the caches made of it.
  uint16_t latency = 0;
  uint16_t dram_bytes : 12 = 0;
  uint16_t missed : 4 = 0;  // the sectors that a load asked of L2, or the turns that a store waited
};

struct WarpTrace {
  std::vector<Run> runs;
  std::vector<Request> requests;
  std::vector<Touch> touches;
  exec::CodePoint next;       // the instruction that would lengthen the last run
  uint64_t executed = 0;      // instructions, whether or not the block is followed
  uint32_t instructions = 0;  // those in `runs`
  // Warps take turns at the caches, with as many requests as they send before they wait.
  uint32_t turn = 0;
  uint8_t requests_in_turn = 0;
  bool stored = false;  // by the last of them

  size_t entries() const { return runs.size() + requests.size() + touches.size(); }
};

// A block that is followed has all of its trace. Another has only the touches that can reach L2.
struct BlockTrace {
  uint64_t index = 0;
  unsigned sm = 0;
  bool followed = false;
  std::vector<WarpTrace> warps;
  // A very long trace is cut short, and the rest of the block is taken to be like its beginning.
  uint64_t events_kept = 0;
  uint64_t events_lost = 0;

  double stretch() const { return 1 + static_cast<double>(events_lost) / (events_kept + 1); }
};

}  // namespace cuemu::timing
