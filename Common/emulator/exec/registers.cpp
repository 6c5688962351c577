#include "exec/registers.h"

namespace cuemu::exec {

Extension::Extension(ptx::Type type) {
  const unsigned bits = ptx::bits_of(type);
  mask = bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
  sign = ptx::is_signed(type) ? mask / 2 + 1 : 0;
}

Values Registers::values(const Slot& slot) const {
  Values values;
  const Extension extend(slot.type);
  if (slot.width == Slot::kPredicate) {
    const Mask truth = predicate(slot);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = truth >> lane & 1;
  } else if (slot.width == 4) {
    const auto* in = read<uint32_t>(slot);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = extend(in[lane]);
  } else {
    const auto* in = read<uint64_t>(slot);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = extend(in[lane]);
  }
  return values;
}

void Registers::set_values(const Slot& slot, Mask lanes, const Values& values) const {
  const Extension extend(slot.type);
  const auto extended = [&](unsigned lane) { return extend(values[lane]); };
  if (slot.width == Slot::kPredicate) {
    Mask truth = 0;
    for (const unsigned lane : EachLane(lanes)) truth |= (values[lane] & 1) << lane;
    set_predicate(slot, lanes, truth);
  } else if (slot.width == 4) {
    write<uint32_t>(slot, lanes, extended);
  } else {
    write<uint64_t>(slot, lanes, extended);
  }
}

void Registers::fill(const Slot& slot, Mask lanes, uint64_t value) const {
  Values values;
  values.fill(value);
  set_values(slot, lanes, values);
}

}  // namespace cuemu::exec
