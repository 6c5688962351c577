// A warp's registers. Each holds its 32 lanes side by side, so that a loop over them vectorises.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/site.h"
#include "ptx/types.h"

// A destination may be one of the sources, lane for lane. GCC vectorises such a loop only if told.
#ifdef __clang__
#define CUEMU_LANES_ARE_INDEPENDENT
#else
#define CUEMU_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace cuemu::exec {

template <class T>
using Lanes = std::array<T, kWarpSize>;

// Lanes of any type, extended to 64 bits: the currency of the less common instructions.
using Values = Lanes<uint64_t>;

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

// A table, because a shift by the lane's number would keep a loop from vectorising.
inline constexpr auto kLaneBit = [] {
  Lanes<Mask> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = Mask{1} << lane;
  return bits;
}();

// Cuts a value down to a type, and extends it again by that type's sign.
struct Extension {
  explicit Extension(ptx::Type type);
  uint64_t operator()(uint64_t value) const { return ((value & mask) ^ sign) - sign; }

  uint64_t mask;
  uint64_t sign;
};

// Where an operand is. A value narrower than its lane leaves the upper bits undefined.
struct Slot {
  static constexpr uint8_t kPredicate = 0;

  const std::byte* constant = nullptr;  // the same value in every lane; null for a register
  uint32_t offset = 0;
  uint8_t width = 4;                // bytes a lane: 4 or 8; a predicate is one Mask
  ptx::Type type = ptx::Type::B32;  // as the instruction reads or writes it
  bool negated = false;
};

class Registers {
 public:
  Registers() = default;
  explicit Registers(std::byte* file) : file_(file) {}

  template <class T>
  const T* read(const Slot& slot) const {
    return reinterpret_cast<const T*>(slot.constant ? slot.constant : file_ + slot.offset);
  }
  template <class T>
  T* place(const Slot& slot) const {
    return reinterpret_cast<T*>(file_ + slot.offset);
  }

  // Sets each of `lanes` to value_of(lane), which must be harmless for the other lanes too.
  template <class T, class ValueOf>
  void write(const Slot& slot, Mask lanes, ValueOf value_of) const {
    T* const out = place<T>(slot);
    if (lanes == kAllLanes) {
      CUEMU_LANES_ARE_INDEPENDENT
      for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = value_of(lane);
    } else {
      CUEMU_LANES_ARE_INDEPENDENT
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const T value = value_of(lane);
        const T old = out[lane];
        out[lane] = lanes & kLaneBit[lane] ? value : old;
      }
    }
  }

  Mask predicate(const Slot& slot) const { return *read<Mask>(slot) ^ -Mask{slot.negated}; }
  void set_predicate(const Slot& slot, Mask lanes, Mask truth) const {
    Mask& bits = *place<Mask>(slot);
    bits = (bits & ~lanes) | (truth & lanes);
  }

  Values values(const Slot& slot) const;
  void set_values(const Slot& slot, Mask lanes, const Values& values) const;
  void fill(const Slot& slot, Mask lanes, uint64_t value) const;

 private:
  std::byte* file_ = nullptr;
};

}  // namespace cuemu::exec
