#include "checks/race/channels.h"

#include <algorithm>

namespace cuemu::checks {
namespace {

constexpr size_t kMostChannelsInAView = 8;
constexpr size_t kLongestSearch = 1024;

}  // namespace

void learn(std::vector<Fact>& facts, Fact fact) {
  const auto known = std::ranges::find(facts, fact.about, &Fact::about);
  if (known == facts.end()) {
    facts.push_back(fact);
  } else {
    known->value = std::max(known->value, fact.value);
  }
}

void View::learn(const View& other) {
  for (const Fact& fact : other.parties) checks::learn(parties, fact);
  for (const Fact& fact : other.channels) checks::learn(channels, fact);
}

ChannelId Channels::open() {
  channels_.emplace_back();
  return channels_.size() - 1;
}

void Channels::release(ChannelId id, const View& view) {
  Channel& channel = channels_[id];
  const uint32_t next = channel.version + 1;
  const auto raise = [&](Growth& growth, uint32_t value) {
    if (!growth.empty() && growth.back().value >= value) return;
    growth.push_back({next, value});
    channel.version = next;
  };
  for (const Fact& fact : view.parties) raise(channel.parties[fact.about], fact.value);
  for (const Fact& fact : view.channels) {
    if (fact.about != id) raise(channel.channels[fact.about], fact.value);
  }
}

void Channels::acquire(ChannelId id, View& view) {
  shorten(view);
  learn(view.channels, {id, channels_[id].version});
}

void Channels::shorten(View& view) {
  if (view.channels.size() < kMostChannelsInAView) return;
  const ChannelId id = open();
  release(id, {{}, view.channels});
  view.channels = {{id, channels_[id].version}};
}

uint32_t Channels::value_at(const Growth& growth, uint32_t version) {
  const auto later = std::ranges::upper_bound(growth, version, {}, &Step::version);
  return later == growth.begin() ? 0 : std::prev(later)->value;
}

bool Channels::implies(const View& view, std::span<const Fact> wanted) const {
  const auto answers = [&](const Fact& link) {
    const Channel& channel = channels_[link.about];
    return std::ranges::any_of(wanted, [&](const Fact& fact) {
      const auto party = channel.parties.find(fact.about);
      return party != channel.parties.end() && value_at(party->second, link.value) >= fact.value;
    });
  };
  if (std::ranges::any_of(view.channels, answers)) return true;

  std::vector<Fact> queue = view.channels;
  std::map<uint64_t, uint32_t> queued;  // the highest version of each channel
  size_t steps = 0;
  for (size_t next = 0; next < queue.size(); ++next) {
    const Fact from = queue[next];
    for (const auto& [id, growth] : channels_[from.about].channels) {
      if (++steps > kLongestSearch) return true;
      const Fact link{id, value_at(growth, from.value)};
      if (link.value <= queued[id]) continue;
      if (answers(link)) return true;
      queued[id] = link.value;
      queue.push_back(link);
    }
  }
  return false;
}

}  // namespace cuemu::checks
