// The check of exercise 201. It is compiled apart from the answer, and linked with it.

#include "classroom/harness.h"

void weigh_columns(const int* matrix, const int* weights, int bias, int* result, size_t rows,
                   size_t columns);

static void check(classroom::Case& test, size_t rows, size_t columns) {
  const size_t n = rows * columns;
  const auto matrix = primer::random_integers<int>(n, test.seed(), 1, 999);
  const auto weights = primer::random_integers<int>(columns, test.seed(), 300, 999);
  const int bias = primer::random_integers<int>(1, test.seed(), 70'000, 99'999)[0];
  std::vector<int> expected(n);
  for (size_t i = 0; i < n; ++i) expected[i] = matrix[i] * weights[i % columns] + bias;

  // A copy with the device's pitch overruns the host's arrays, so each has room to spare.
  const size_t spare = rows * 1024;
  const auto with_room = [&](std::vector<int> values) {
    values.resize(values.size() + spare, -1);
    return values;
  };
  std::vector<int> given_matrix = with_room(matrix);
  std::vector<int> given_weights = with_room(weights);
  std::vector<int> result = classroom::poison<int>(n + spare);
  weigh_columns(given_matrix.data(), given_weights.data(), bias, result.data(), rows, columns);

  classroom::expect(given_matrix == with_room(matrix) && given_weights == with_room(weights),
                    "an input was changed: a copy's destination comes first");
  const std::vector<int> whole = result;
  result.resize(n);
  classroom::expect(whole == with_room(result),
                    "out of bounds: a copy wrote past the end of result");

  const size_t right =
      std::mismatch(result.begin(), result.end(), expected.begin()).first - result.begin();
  classroom::expect(
      right == 0 || (right != columns / 4 && right != n / 4),
      primer::format("result: only the first %zu elements are right, a quarter of a copy: "
                     "was it given elements where it wants bytes?",
                     right));
  classroom::expect_equal_matrix("result", result, expected, columns);
  test.expect_traffic(n * sizeof(int), n * sizeof(int));
}

int main(int argc, char** argv) {
  classroom::Cases cases;
  const std::pair<size_t, size_t> shapes[] = {{1, 128}, {1, 1}, {3, 50}, {37, 301}, {200, 3}};
  for (const auto& [rows, columns] : shapes) {
    cases.add(primer::format("rows %zu, columns %zu", rows, columns), check, rows, columns);
  }
  return cases.run(argc, argv);
}
