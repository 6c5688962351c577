#include "exec/instructions/instruction_set.h"

#include <algorithm>

namespace cuemu::exec {

void decode_instruction(Decoder& decoder) {
  // Integers and floating-point numbers share names such as add. The type tells them apart.
  const std::optional<ptx::Type> type = decoder.last_type();
  const Family arithmetic =
      type && ptx::is_float(*type) ? floating_instructions() : integer_instructions();
  for (const Family family :
       {arithmetic, move_instructions(), load_store_instructions(), bit_instructions(),
        comparison_instructions(), conversion_instructions(), control_instructions(),
        barrier_instructions(), warp_instructions(), atomic_instructions(), async_instructions(),
        matrix_instructions(), video_instructions(), texture_instructions()}) {
    const auto opcode = std::ranges::find(family, decoder.opcode(), &Opcode::name);
    if (opcode != family.end()) return opcode->decode(decoder);
  }
  decoder.refuse();
}

}  // namespace cuemu::exec
