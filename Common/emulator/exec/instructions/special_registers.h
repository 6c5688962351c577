#pragma once

#include <string_view>

#include "exec/decoder.h"

namespace cuemu::exec {

// Emits a step that copies a special register, such as %tid.x, into `result`.
void emit_special_register(Decoder& decoder, std::string_view name, Slot result);

}  // namespace cuemu::exec
