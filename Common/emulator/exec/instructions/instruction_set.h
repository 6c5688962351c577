// The instructions that cuemu runs, a family to a file.
#pragma once

#include <span>
#include <string_view>

#include "exec/decoder.h"

namespace cuemu::exec {

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder&);
};
using Family = std::span<const Opcode>;

Family integer_instructions();
Family bit_instructions();
Family video_instructions();
Family floating_instructions();
Family comparison_instructions();
Family conversion_instructions();
Family move_instructions();
Family load_store_instructions();
Family atomic_instructions();
Family async_instructions();
Family control_instructions();
Family barrier_instructions();
Family warp_instructions();
Family matrix_instructions();
Family texture_instructions();

// Emits the instruction's steps, or throws Refusal.
void decode_instruction(Decoder& decoder);

}  // namespace cuemu::exec
