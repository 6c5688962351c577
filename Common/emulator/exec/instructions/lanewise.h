// Two ways to emit an instruction whose lanes each compute a result from their own operands.
// Both take the destination from operand 0, and the sources from the operands after it.
#pragma once

#include <type_traits>
#include <utility>

#include "exec/decoder.h"

namespace cuemu::exec {

template <class T>
inline constexpr ptx::Type kLaneType = std::is_same_v<T, float>    ? ptx::Type::F32
                                       : std::is_same_v<T, double> ? ptx::Type::F64
                                       : sizeof(T) == 8            ? ptx::Type::B64
                                                                   : ptx::Type::B32;

// An operand whose lanes are exactly as wide as T.
template <class T>
Slot exact(Decoder& decoder, size_t index) {
  const Slot slot =
      index == 0 ? decoder.destination(0, kLaneType<T>) : decoder.source(index, kLaneType<T>);
  decoder.require(slot.width == sizeof(T));
  return slot;
}

// The fast way, on 32- and 64-bit types. `compute` also runs for idle lanes, on whatever they hold.
template <class Result, class... Source, class Compute>
Step& vectorised(Decoder& decoder, Compute compute) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) -> Step& {
    const Slot result = exact<Result>(decoder, 0);
    const std::array sources{exact<Source>(decoder, kIndex + 1)...};
    return decoder.emit_vectorised([result, sources, compute](Warp& warp, Mask lanes) {
      const Registers registers = warp.registers();
      const auto write_from = [&, compute](const Source*... in) {
        registers.write<Result>(result, lanes, [=](unsigned lane) { return compute(in[lane]...); });
      };
      write_from(registers.read<Source>(sources[kIndex])...);
    });
  }(std::index_sequence_for<Source...>{});
}

// Calls emit(uint32_t{}) or emit(uint64_t{}), whichever holds the type.
template <class Emit>
void by_width(ptx::Type type, Emit emit) {
  if (ptx::bytes_of(type) == 8) {
    emit(uint64_t{});
  } else {
    emit(uint32_t{});
  }
}

// The general way: `compute` gets each source extended to 64 bits by its type's sign.
template <size_t kCount, class Compute>
Step& per_lane(Decoder& decoder, ptx::Type result_type, const ptx::Type (&source_types)[kCount],
               Compute compute) {
  const Slot result = decoder.destination(0, result_type);
  std::array<Slot, kCount> sources;
  for (size_t i = 0; i < kCount; ++i) sources[i] = decoder.source(i + 1, source_types[i]);
  return decoder.emit([result, sources, compute](Warp& warp, Mask lanes) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      std::array<Values, kCount> in{warp.registers().values(sources[kIndex])...};
      for (const unsigned lane : EachLane(lanes)) in[0][lane] = compute(in[kIndex][lane]...);
      warp.registers().set_values(result, lanes, in[0]);
    }(std::make_index_sequence<kCount>{});
  });
}

}  // namespace cuemu::exec
