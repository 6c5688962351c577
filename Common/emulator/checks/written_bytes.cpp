#include "checks/written_bytes.h"

#include <algorithm>
#include <bit>

namespace cuemu::checks {
namespace {

constexpr size_t kWordBits = 64;

// Calls visit(index, mask, bits) for each word that holds some of the range.
template <class Visit>
void each_word(size_t offset, size_t bytes, Visit visit) {
  while (bytes > 0) {
    const size_t first = offset % kWordBits;
    const size_t bits = std::min(bytes, kWordBits - first);
    visit(offset / kWordBits, ~uint64_t{0} >> (kWordBits - bits) << first, bits);
    offset += bits;
    bytes -= bits;
  }
}

// Counting bits is slow on a CPU that is not known to have an instruction for it.
size_t count_within(uint64_t word, uint64_t mask, size_t bits) {
  const uint64_t set = word & mask;
  if (set == 0) return 0;
  return set == mask ? bits : std::popcount(set);
}

}  // namespace

size_t WrittenBytes::count(size_t offset, size_t bytes) const {
  if (bits_.empty()) return complete() ? bytes : 0;
  size_t written = 0;
  each_word(offset, bytes, [&](size_t index, uint64_t mask, size_t bits) {
    written += count_within(bits_[index], mask, bits);
  });
  return written;
}

void WrittenBytes::mark(size_t offset, size_t bytes) {
  if (bytes == size_) unwritten_ = 0;
  if (!complete()) {
    if (bits_.empty()) bits_.resize(size_ / kWordBits + 1);
    each_word(offset, bytes, [&](size_t index, uint64_t mask, size_t bits) {
      unwritten_ -= count_within(~bits_[index], mask, bits);
      bits_[index] |= mask;
    });
  }
  if (complete()) bits_ = std::vector<uint64_t>();
}

void WrittenBytes::mark_like(size_t offset, const WrittenBytes& source, size_t source_offset,
                             size_t bytes) {
  const size_t written = complete() ? 0 : source.count(source_offset, bytes);
  if (written == 0) return;
  if (written == bytes) {
    mark(offset, bytes);
    return;
  }
  const size_t half = bytes / 2;
  mark_like(offset, source, source_offset, half);
  mark_like(offset + half, source, source_offset + half, bytes - half);
}

}  // namespace cuemu::checks
