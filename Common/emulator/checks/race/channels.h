// What threads learn of each other through flags, locks and counters.
//
// A vector clock for each of a million threads is out of the question. Instead each flag has a
// channel, which keeps all that was ever released through it, version by version. A thread that
// reads the flag keeps only the channel's number and version, and the channels are searched when a
// race is suspected.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

namespace cuemu::checks {

using ChannelId = uint32_t;

// Either "this party's accesses before this time are over" or "so is all in this version of this
// channel". A party is a thread, a warp or a block.
struct Fact {
  uint64_t about = 0;
  uint32_t value = 0;
};

struct View {
  std::vector<Fact> parties;
  std::vector<Fact> channels;

  bool empty() const { return parties.empty() && channels.empty(); }
  void learn(const View& other);
};

// Adds a fact, or raises the value of the one that is there.
void learn(std::vector<Fact>& facts, Fact fact);

class Channels {
 public:
  ChannelId open();
  void release(ChannelId id, const View& view);
  void acquire(ChannelId id, View& view);

  // Keeps a view small, by moving its list of channels into a channel of its own.
  void shorten(View& view);

  // Whether the view implies any of these facts about parties. A search that grows too long gives
  // the program the benefit of the doubt.
  bool implies(const View& view, std::span<const Fact> wanted) const;

 private:
  struct Step {
    uint32_t version;
    uint32_t value;
  };
  using Growth = std::vector<Step>;  // both rise

  struct Channel {
    uint32_t version = 0;
    std::map<uint64_t, Growth> parties;
    std::map<uint64_t, Growth> channels;
  };

  static uint32_t value_at(const Growth& growth, uint32_t version);

  std::deque<Channel> channels_;
};

}  // namespace cuemu::checks
