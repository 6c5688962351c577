// Seeded input and short summaries of output, for programs whose results are too long to print.
#pragma once

#include <cstdint>
#include <vector>

class Random {
 public:
  uint64_t operator()() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    const uint64_t mixed = (state_ ^ state_ >> 31) * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 29;
  }

 private:
  uint64_t state_ = 1;
};

// FNV-1a over the bytes.
template <class T>
uint32_t digest(const std::vector<T>& values) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(values.data());
  uint32_t hash = 2166136261;
  for (size_t i = 0; i < values.size() * sizeof(T); ++i) hash = (hash ^ bytes[i]) * 16777619;
  return hash;
}
