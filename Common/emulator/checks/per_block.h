// What an observer keeps for each block that is under way.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "exec/site.h"

namespace cuemu::checks {

template <class State>
class PerBlock {
 public:
  template <class... Arguments>
  void begin(uint64_t block, Arguments&&... arguments) {
    states_.try_emplace(block, std::forward<Arguments>(arguments)...);
  }

  void end(uint64_t block) {
    states_.erase(block);
    latest_ = nullptr;
  }

  // Events come in long runs from one block.
  State& operator[](uint64_t block) {
    if (latest_ == nullptr || latest_->first != block) latest_ = &*states_.find(block);
    return latest_->second;
  }

 private:
  std::unordered_map<uint64_t, State> states_;
  std::pair<const uint64_t, State>* latest_ = nullptr;
};

inline unsigned warps_in(exec::Dim3 block) {
  return (block.count() + exec::kWarpSize - 1) / exec::kWarpSize;
}

// All lanes, except in the last warp of a block that does not fill it.
inline exec::Mask lanes_in(exec::Dim3 block, unsigned warp) {
  const uint64_t threads =
      std::min<uint64_t>(block.count() - uint64_t{warp} * exec::kWarpSize, exec::kWarpSize);
  return exec::kAllLanes >> (exec::kWarpSize - threads);
}

}  // namespace cuemu::checks
