// The checks' range arithmetic, against a byte-by-byte model on seeded random cases.
#include <algorithm>
#include <random>
#include <vector>

#include "checks/race/footprint.h"
#include "checks/written_bytes.h"
#include "unit.h"

namespace cuemu::checks {
namespace {

constexpr size_t kSize = 300;

struct Dice {
  size_t below(size_t limit) { return engine() % limit; }
  std::mt19937 engine{1};
};

TEST(written_bytes_follow_marks_and_copies) {
  Dice dice;
  for (int round = 0; round < 200; ++round) {
    WrittenBytes source(kSize);
    WrittenBytes copy(kSize);
    std::vector<bool> model(kSize);
    for (int i = 0; i < 4; ++i) {
      const size_t offset = dice.below(kSize);
      const size_t bytes = dice.below(kSize - offset + 1);
      source.mark(offset, bytes);
      std::fill_n(model.begin() + static_cast<ptrdiff_t>(offset), bytes, true);
    }
    const size_t shift = dice.below(70);
    copy.mark_like(shift, source, 0, kSize - shift);
    for (size_t i = 0; i < kSize; ++i) {
      EXPECT_EQ(source.all(i, 1), bool{model[i]});
      EXPECT_EQ(copy.any(i, 1), i >= shift && model[i - shift]);
    }
    EXPECT(!source.complete() || std::ranges::count(model, false) == 0);
    source.mark(0, 1);
    source.mark(1, kSize - 1);
    EXPECT(source.complete());
  }
}

TEST(a_pitched_copy_overlaps_its_rows_and_not_the_gaps) {
  Dice dice;
  for (int round = 0; round < 2000; ++round) {
    const device::Extent extent{1 + dice.below(6), 1 + dice.below(4), 1 + dice.below(3)};
    const size_t pitch = extent.width + dice.below(5);
    const BulkAccess copy{{}, 20, pitch, pitch * (extent.height + dice.below(3)), extent};
    std::vector<bool> model(kSize);
    for (size_t row = 0; row < extent.height * extent.depth; ++row) {
      const uint64_t start = copy.row(row % extent.height, row / extent.height);
      std::fill_n(model.begin() + static_cast<ptrdiff_t>(start), extent.width, true);
    }
    const size_t begin = dice.below(copy.end() + 5);
    const size_t end = begin + 1 + dice.below(12);
    size_t first = begin;
    while (first < end && !model[first]) ++first;
    EXPECT_EQ(copy.overlap(begin, end).value_or(end), first);
  }
}

}  // namespace
}  // namespace cuemu::checks
