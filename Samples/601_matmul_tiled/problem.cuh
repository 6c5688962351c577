// What every step is given.
#pragma once

#include <functional>

// C = A B on the device, all three row-major: A is m x k, B is k x n and C is m x n.
struct Problem {
  const float* a;
  const float* b;
  float* c;
  int m, n, k;
};

// One way to solve a problem: a step of the ladder, or the library.
struct Method {
  const char* label;
  std::function<void(const Problem&)> launch;
};

constexpr int tiles_over(int length, int tile) { return (length + tile - 1) / tile; }
