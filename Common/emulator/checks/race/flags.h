// The places in memory through which the threads of one grid have released something.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "checks/race/channels.h"

namespace cuemu::checks {

// Shared memory is addressed by its offset in the block, which is below any global address.
inline constexpr uint64_t kSharedAddressEnd = uint64_t{1} << 20;

class Flags {
 public:
  // A flag has a channel for the whole grid, and one for each block, whose fences may not reach
  // further.
  static constexpr uint64_t kWholeGrid = UINT64_MAX;

  Channels& channels() { return channels_; }

  void release(uint64_t audience, uint64_t address, const View& view) {
    if (view.empty()) return;
    const auto [entry, is_new] = ids_.try_emplace({audience, address});
    if (is_new) entry->second = channels_.open();
    channels_.release(entry->second, view);
  }

  std::optional<ChannelId> find(uint64_t audience, uint64_t address) const {
    const auto entry = ids_.find({audience, address});
    return entry == ids_.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  Channels channels_;
  std::map<std::pair<uint64_t, uint64_t>, ChannelId> ids_;
};

}  // namespace cuemu::checks
