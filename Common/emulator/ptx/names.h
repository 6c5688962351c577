// The words that the PTX language reserves.
#pragma once

#include <string_view>

namespace cuemu::ptx {

bool is_opcode(std::string_view word);
bool is_special_register(std::string_view word);

}  // namespace cuemu::ptx
