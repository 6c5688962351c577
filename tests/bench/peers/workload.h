// What the three programs of the emulator's benchmark share: the input, the answer and the clock.
//
// Each is run as PROGRAM add|matmul SIZE RUNS, and prints the median seconds of one run.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

struct Workload {
  explicit Workload(char** argv)
      : is_matmul(std::string(argv[1]) == "matmul"),
        n(std::stoi(argv[2])),
        runs(std::stoi(argv[3])),
        a(is_matmul ? n * n : n),
        b(a.size()),
        c(a.size()) {
    // Small whole numbers, so that every order of summing gives the same result.
    for (size_t i = 0; i < a.size(); ++i) {
      a[i] = static_cast<float>(i * 7 % 13);
      b[i] = static_cast<float>(i * 5 % 11);
    }
  }

  size_t bytes() const { return a.size() * sizeof(float); }

  void compute_in_a_loop(float* out) const {
    if (!is_matmul) {
      for (int i = 0; i < n; ++i) out[i] = a[i] + b[i];
      return;
    }
    for (int row = 0; row < n; ++row) {
      for (int column = 0; column < n; ++column) {
        float sum = 0;
        for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
        out[row * n + column] = sum;
      }
    }
  }

  template <class Run>
  double median_seconds(Run run) const {
    std::vector<double> times(runs);
    for (double& time : times) {
      const auto start = std::chrono::steady_clock::now();
      run();
      time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    return times[runs / 2];
  }

  // A wrong result gets no time.
  int report(double seconds) const {
    std::vector<float> expected(c.size());
    compute_in_a_loop(expected.data());
    if (c != expected) {
      std::fputs("the result is wrong\n", stderr);
      return 1;
    }
    std::printf("%.9f\n", seconds);
    return 0;
  }

  bool is_matmul;
  int n;
  int runs;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};
