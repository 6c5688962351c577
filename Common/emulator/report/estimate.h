// What the timing model estimated: for each kernel, and for the program's streams.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/place.h"

namespace cuemu::report {

// clang-format off
enum class Limit : uint8_t {
  Dram, L2, L1, Constant, Pcie, Atomics, Issue, Integer, Double, Special, Tensor, Barriers,
  Latency, Waiting, Blocks, Launch,
};
// clang-format on

struct LimitWords {
  std::string_view key;  // in the JSON report
  std::string_view name;
  std::string_view remedy;
};
inline constexpr auto kLimits = std::to_array<LimitWords>({
    {"dram", "DRAM bandwidth", "move fewer bytes: use whole sectors, and reuse what is loaded"},
    {"l2", "L2 traffic", "coalesce accesses, and keep reused data in registers or shared memory"},
    {"l1_shared", "L1 and shared memory", "coalesce, avoid bank conflicts, or reuse registers"},
    {"constant", "constant memory", "have the lanes of a warp read one address"},
    {"pcie", "PCIe bandwidth", "copy the data to the device first"},
    {"atomics", "contended atomics", "combine values in the warp or the block first"},
    {"issue", "instruction issue", "run fewer instructions, and keep a warp's lanes together"},
    {"integer", "integer units", "do less integer and index arithmetic"},
    {"fp64", "FP64 units", "use float where it is precise enough"},
    {"special", "special function units", "use fewer conversions and transcendental functions"},
    {"tensor", "tensor cores", "only fewer or narrower products would be faster"},
    {"barriers", "barriers", "do more work between barriers"},
    {"latency", "latency", "run more warps at once, or give each thread independent work"},
    {"waiting", "waiting",
     "take fewer turns at a lock or a flag, or pause, print or allocate less"},
    {"blocks", "starting blocks", "use larger blocks, or give each thread more work"},
    {"launch", "launch overhead", "give the kernel more work, or join it to another"},
});
inline const LimitWords& words_for(Limit limit) { return kLimits.at(static_cast<size_t>(limit)); }

struct Occupancy {
  unsigned registers = 0;    // for each thread; 0 if ptxas could not be asked
  unsigned spill_bytes = 0;  // likewise
  unsigned blocks = 0;       // that fit on one SM
  unsigned warps = 0;        // of those blocks
  unsigned most_warps = 0;   // that an SM can hold
  std::string_view limited_by;
  double waves = 0;  // the grid, over the blocks that fit on the whole card
  bool fits = true;  // if not, one block is taken to
};

// The launches of one kernel, added together. Times are in microseconds.
struct Estimate {
  double microseconds = 0;
  std::array<double, kLimits.size()> limits{};  // the time that each would need if it were alone
  double dram_bytes = 0;
  std::map<Place, double> lines;  // the time, shared out by each line's use of what limits it
  Occupancy occupancy;            // of the longest launch
  double longest_launch = 0;

  double time_of(Limit limit) const { return limits.at(static_cast<size_t>(limit)); }
  Limit limited_by() const;
  Estimate& operator+=(const Estimate& more);
};

// The roofs of a card's roofline.
struct Peaks {
  std::string_view card;
  double dram_gigabytes = 0;  // each a second
  double fp32_gigaflops = 0;
  double fp64_gigaflops = 0;
  double tensor_gigaflops = 0;
};

// An operation on the model's clock, in microseconds.
struct Bar {
  std::string row;  // its stream
  std::string name;
  bool is_kernel = false;
  double begin = 0;
  double end = 0;
};

struct Timeline {
  std::vector<Bar> bars;  // of the first operations
  uint64_t left_out = 0;
};

// Three figures: "8.25 us", "131 us", "29.5 ms".
std::string duration(double microseconds);
// "sum.cu:12", wherever the file lies.
std::string short_label(const Place& place);
// "100% possible (limited by threads), ..."
std::string to_string(const Occupancy& occupancy);
// The limits that are worth naming, and the lines with their shares of the time, largest first.
std::vector<Limit> main_limits(const Estimate& estimate);
std::vector<std::pair<Place, double>> costliest_lines(const Estimate& estimate);

}  // namespace cuemu::report
