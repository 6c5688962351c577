#include "report/wording.h"

#include <array>
#include <charconv>

namespace cuemu::report {

std::string counted(uint64_t count, std::string_view noun) {
  return cat(count, " ", noun, count == 1 ? "" : "s");
}

std::string hex(uint64_t number) {
  std::array<char, 16> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number, 16).ptr;
  return "0x" + std::string(digits.data(), end);
}

std::string ratio(uint64_t numerator, uint64_t denominator) {
  if (denominator == 0) return "-";
  const uint64_t tenths = (10 * numerator + denominator / 2) / denominator;
  return cat(tenths / 10, ".", tenths % 10);
}

}  // namespace cuemu::report
