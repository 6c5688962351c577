// The check of exercise 705. It is compiled apart from the answer, and linked with it.

#include "classroom/harness.h"

void find_ranges(const int* in, int rows, int columns, int* ranges, int* widest);

static void check(classroom::Case& test, int rows, int columns) {
  const size_t n = static_cast<size_t>(rows) * columns;
  const std::vector<int> in = primer::random_integers<int>(n, test.seed(), -1'000'000, 1'000'000);
  std::vector<int> expected;
  for (auto row = in.begin(); row != in.end(); row += columns) {
    const auto [smallest, largest] = std::minmax_element(row, row + columns);
    expected.push_back(*largest - *smallest);
  }

  const auto ranges = test.output<int>("ranges", rows);
  // Wider than any range. The usual poison, -1, would hide a maximum that is never cleared.
  const auto widest = test.in_out("widest", std::vector<int>{INT32_MAX});
  find_ranges(test.input("in", in), rows, columns, ranges, widest);

  classroom::expect_equal(ranges, expected);
  classroom::expect_equal(widest, std::vector{*std::max_element(expected.begin(), expected.end())});
  if (columns > 1) test.expect_traffic(n * sizeof(int), rows * sizeof(int));
}

int main(int argc, char** argv) {
  classroom::Cases cases;
  cases.add("one row of 128", check, 1, 128);
  cases.add("one row of 1025", check, 1, 1025);
  cases.add("2 rows of 33", check, 2, 33);
  cases.add("31 rows of 1", check, 31, 1);
  cases.add("301 rows of 200", check, 301, 200);
  return cases.run(argc, argv);
}
