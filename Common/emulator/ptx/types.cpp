#include "ptx/types.h"

#include <array>

namespace cuemu::ptx {
namespace {

struct TypeFacts {
  std::string_view name;
  unsigned bytes;
};

// Both tables are in the order of their enumerations.
// clang-format off
constexpr std::array<TypeFacts, 21> kTypes{{
    {"pred", 1},
    {"b8", 1}, {"b16", 2}, {"b32", 4}, {"b64", 8}, {"b128", 16},
    {"u8", 1}, {"u16", 2}, {"u32", 4}, {"u64", 8},
    {"s8", 1}, {"s16", 2}, {"s32", 4}, {"s64", 8},
    {"f16", 2}, {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"tf32", 4}, {"f32", 4}, {"f64", 8},
}};
// clang-format on
constexpr std::array<std::string_view, 6> kSpaces{"generic", "global", "shared",
                                                  "local",   "const",  "param"};

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "shared::cta") return Space::Shared;
  if (name == "param::entry" || name == "param::func") return Space::Param;
  for (size_t i = 1; i < kSpaces.size(); ++i) {
    if (kSpaces[i] == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

std::string_view name_of(Space space) { return kSpaces[static_cast<size_t>(space)]; }

unsigned bytes_of(Type type) { return kTypes[static_cast<size_t>(type)].bytes; }

}  // namespace cuemu::ptx
