// The check of exercise 207. It is compiled apart from the answer, and linked with it.

#include "classroom/harness.h"

void rotate_clockwise(const float* in, float* out, size_t rows, size_t columns);

static void check(classroom::Case& test, size_t rows, size_t columns) {
  const size_t n = rows * columns;
  const std::vector<float> in = primer::random_floats(n, test.seed());
  // Each row of the output is a column of the input, read upwards.
  std::vector<float> expected;
  for (size_t column = 0; column < columns; ++column) {
    for (size_t row = rows; row-- > 0;) expected.push_back(in[row * columns + column]);
  }

  const auto out = test.output<float>("out", n);
  rotate_clockwise(test.input("in", in), out, rows, columns);

  classroom::expect_equal_matrix("out", out.read(), expected, rows);
  test.expect_traffic(n * sizeof(float), n * sizeof(float));
}

int main(int argc, char** argv) {
  classroom::Cases cases;
  // exercise.json counts the sectors of the first two, whose rows all start on a sector.
  const std::pair<size_t, size_t> shapes[] = {{64, 64}, {96, 256}, {1, 1}, {33, 70}, {1025, 31}};
  for (const auto& [rows, columns] : shapes) {
    cases.add(primer::format("rows %zu, columns %zu", rows, columns), check, rows, columns);
  }
  return cases.run(argc, argv);
}
