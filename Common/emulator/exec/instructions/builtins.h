// The functions that the driver supplies to device code: printf, assert, malloc and free.
#pragma once

#include <string_view>
#include <vector>

#include "exec/warp.h"

namespace cuemu::exec {

struct Builtin {
  std::string_view name;
  size_t argument_count;
  Values (*call)(Warp& warp, Mask lanes, const std::vector<Values>& arguments);
};

// Null if there is none of that name.
const Builtin* find_builtin(std::string_view name);

}  // namespace cuemu::exec
