// PTX's fundamental types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cuemu::ptx {

// clang-format off
enum class Type : uint8_t {
  Pred,
  B8, B16, B32, B64, B128,
  U8, U16, U32, U64,
  S8, S16, S32, S64,
  F16, F16x2, BF16, BF16x2, TF32, F32, F64,
};
// clang-format on

enum class Space : uint8_t { Generic, Global, Shared, Local, Const, Param };

// Names are without their leading dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);
std::string_view name_of(Space space);

unsigned bytes_of(Type type);
inline unsigned bits_of(Type type) { return 8 * bytes_of(type); }
inline bool is_signed(Type type) { return type >= Type::S8 && type <= Type::S64; }
inline bool is_float(Type type) { return type >= Type::F16; }
inline bool is_integer(Type type) { return type != Type::Pred && !is_float(type); }

}  // namespace cuemu::ptx
