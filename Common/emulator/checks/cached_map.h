// A hash map for look-ups made at every access of a kernel, which nearly always repeat a recent
// one.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>

namespace cuemu::checks {

template <class Key, class Value, class Hash = std::hash<Key>>
class CachedMap {
 public:
  CachedMap() = default;
  CachedMap(const CachedMap&) = delete;
  CachedMap& operator=(const CachedMap&) = delete;

  // A missing value is made from the arguments.
  template <class... Arguments>
  [[gnu::always_inline]] Value& get(Key key, Arguments... arguments) {
    Entry*& recent = recent_for(key);
    if (recent == nullptr || recent->first != key) recent = look_up(key, arguments...);
    return recent->second;
  }

  // Null if the key is missing.
  const Value* find(const Key& key) const {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
  }
  bool empty() const { return map_.empty(); }

  void erase(const Key& key) {
    recent_for(key) = nullptr;
    map_.erase(key);
  }
  void clear() {
    recent_ = {};
    map_.clear();
  }

 private:
  using Entry = std::pair<const Key, Value>;
  static constexpr int kRecentBits = 7;

  template <class... Arguments>
  [[gnu::noinline]] Entry* look_up(Key key, Arguments... arguments) {
    return &*map_.try_emplace(key, arguments...).first;
  }

  // Multiplying by the golden ratio spreads keys that are evenly spaced.
  Entry*& recent_for(const Key& key) {
    return recent_[uint64_t{Hash{}(key)} * 0x9e3779b97f4a7c15 >> (64 - kRecentBits)];
  }

  std::unordered_map<Key, Value, Hash> map_;
  std::array<Entry*, 1 << kRecentBits> recent_{};
};

}  // namespace cuemu::checks
