// The modifiers that loads, stores, atomics and fences share.
#pragma once

#include "exec/decoder.h"

namespace cuemu::exec {

inline Order order_of(Decoder& decoder, Order otherwise) {
  const auto order =
      decoder.any_of({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  return order ? static_cast<Order>(*order) : otherwise;
}

inline Scope scope_of(Decoder& decoder, Scope otherwise) {
  const auto scope = decoder.any_of({"cta", "gpu", "sys"});
  return scope ? static_cast<Scope>(*scope) : otherwise;
}

// There is no cache to take hints. A cache policy is the last operand.
inline void ignore_cache_hints(Decoder& decoder) {
  if (decoder.has("L2::cache_hint")) decoder.operand(decoder.operand_count() - 1);
  decoder.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"});
  while (decoder.starting_with("L1::") || decoder.starting_with("L2::")) {
  }
}

}  // namespace cuemu::exec
