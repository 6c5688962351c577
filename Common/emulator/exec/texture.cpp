#include "exec/texture.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "exec/access.h"
#include "exec/instructions/real_formats.h"

namespace cuemu::exec {
namespace {

// A GPU keeps 8 bits of a coordinate's fraction, and of each weight.
constexpr int kFractionBits = 8;
constexpr int kWholeWeight = 1 << kFractionBits;

int64_t modulo(int64_t value, int64_t period) { return (value % period + period) % period; }

int64_t brought_inside(int64_t index, int64_t size, Addressing addressing) {
  switch (addressing) {
    case Addressing::Wrap:
      return modulo(index, size);
    case Addressing::Clamp:
      return std::clamp<int64_t>(index, 0, size - 1);
    case Addressing::Mirror:
      return std::min(modulo(index, 2 * size), modulo(-1 - index, 2 * size));
    case Addressing::Border:
      break;
  }
  return index;
}

// In 256ths of a texel. With a filter, it counts from the centre of the first.
int64_t fixed_point(const Texture& texture, float coordinate, unsigned axis) {
  constexpr double kFarthest = 0x1p50;
  const double scale = texture.normalized ? static_cast<double>(texture.size[axis]) : 1;
  const double place = std::isnan(coordinate) ? 0 : coordinate * scale;
  const double steps = texture.filters ? (place - 0.5) * kWholeWeight + 0.5 : place * kWholeWeight;
  return static_cast<int64_t>(std::floor(std::clamp(steps, -kFarthest, kFarthest)));
}

double value_of(const Texture& texture, uint32_t channel) {
  if (texture.format.kind == TexelFormat::Kind::Float) return std::bit_cast<float>(channel);
  const bool is_signed = texture.format.kind == TexelFormat::Kind::Signed;
  const double largest = (1U << (8 * texture.format.channel_bytes - is_signed)) - 1;
  return std::max(static_cast<int32_t>(channel) / largest, -1.0);
}

}  // namespace

Texel TexelFormat::unpack(const std::byte* from) const {
  Texel texel{};
  const unsigned spare_bits = 32 - 8 * channel_bytes;
  for (size_t i = 0; i < channels; ++i) {
    texel[i] = load_bytes(from + i * channel_bytes, channel_bytes);
    if (kind == Kind::Signed) {
      texel[i] = static_cast<int32_t>(texel[i] << spare_bits) >> spare_bits;
    } else if (kind == Kind::Float && channel_bytes == 2) {
      texel[i] = encode_real(decode_real(texel[i], ptx::Type::F16), ptx::Type::F32);
    }
  }
  return texel;
}

std::optional<uint64_t> Texture::address_of(Index index) const {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= size[axis]) return std::nullopt;
  }
  return address + (index[2] * size[1] + index[1]) * pitch + index[0] * format.bytes();
}

Taps Texture::tap_at(Index index) const { return {Tap{address_of(index), kWholeWeight}}; }

Taps Texture::taps_at(std::array<float, 3> point, unsigned axes, uint32_t layer) const {
  // Tap i is the farther of two along each axis whose bit is set in i.
  Taps taps{};
  taps[0].weight = kWholeWeight;
  Index nearer = {0, 0, std::min<int64_t>(layer, size[2] - 1)};
  for (unsigned axis = 0; axis < axes; ++axis) {
    const int64_t place = fixed_point(*this, point[axis], axis);
    nearer[axis] = place >> kFractionBits;
    const int fraction = filters ? static_cast<int>(place & (kWholeWeight - 1)) : 0;
    for (unsigned i = 0; i < 1U << axis; ++i) {
      const int share = (taps[i].weight * fraction + kWholeWeight / 2) >> kFractionBits;
      taps[i | 1U << axis].weight = share;
      taps[i].weight -= share;
    }
  }
  for (unsigned i = 0; i < taps.size(); ++i) {
    if (taps[i].weight == 0) continue;
    Index index = nearer;
    for (unsigned axis = 0; axis < axes; ++axis) {
      index[axis] = brought_inside(nearer[axis] + (i >> axis & 1), size[axis], addressing[axis]);
    }
    taps[i].address = address_of(index);
    taps[i].texel = border;
  }
  return taps;
}

Texel Texture::blend(const Taps& taps) const {
  if (!filters && !as_fractions) return taps[0].texel;
  Texel result{};
  for (unsigned channel = 0; channel < format.channels; ++channel) {
    double sum = 0;
    for (const Tap& tap : taps) {
      if (tap.weight != 0) sum += tap.weight * value_of(*this, tap.texel[channel]);
    }
    result[channel] = encode_real(sum / kWholeWeight, ptx::Type::F32);
  }
  return result;
}

}  // namespace cuemu::exec
