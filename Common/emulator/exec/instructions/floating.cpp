// Floating-point arithmetic in half, bfloat16, single and double precision.
//
// Plain single and double arithmetic goes straight to the CPU. Everything else is computed as a
// double and then rounded into its format, which gives the same bits as rounding once.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <functional>

#include "exec/instructions/instruction_set.h"
#include "exec/instructions/lanewise.h"
#include "exec/instructions/real_formats.h"

namespace cuemu::exec {
namespace {

using ptx::Type;
using Operation = double (*)(double, double, double);

struct Modifiers {
  explicit Modifiers(Decoder& decoder)
      : type(decoder.type()),
        rounding(static_cast<Rounding>(
            decoder.any_of({Mod::Rn, Mod::Rz, Mod::Rm, Mod::Rp}).value_or(0))),
        flushes(decoder.has(Mod::Ftz)),
        saturates(decoder.has(Mod::Sat)),
        rectifies(decoder.has(Mod::Relu)) {
    decoder.require(ptx::is_float(type) && type != Type::TF32);
  }

  bool plain() const {
    return (type == Type::F32 || type == Type::F64) && rounding == Rounding::NearestEven &&
           !flushes && !saturates;
  }

  Type type;
  Rounding rounding;
  bool flushes;
  bool saturates;
  bool rectifies;
  std::array<double, 3> signs{1, 1, 1};  // each operand is multiplied by its own
};

// A GPU gives one particular NaN in single precision. The CPU's would print as "-nan".
float canonical(float value, auto... /*operands*/) {
  return value == value ? value : std::bit_cast<float>(0x7fffffff);
}
double canonical(double value, auto... operands) { return with_gpu_nan(value, operands...); }

// The math library leans on single precision, for which the CPU can do the decoding and rounding.
void run_in_single(Registers registers, Mask lanes, const Modifiers& how, Operation operation,
                   const Slot& result, const std::vector<Slot>& sources) {
  const float tiny = how.flushes ? FLT_MIN : 0;
  std::array<Lanes<float>, 3> in{};
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto* const source = registers.read<float>(sources[i]);
    const auto sign = static_cast<float>(how.signs[i]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      in[i][lane] = source[lane] * (std::fabs(source[lane]) < tiny ? 0 * sign : sign);
    }
  }
  auto* const out = registers.place<float>(result);
  for (const unsigned lane : EachLane(lanes)) {
    const double exact = operation(in[0][lane], in[1][lane], in[2][lane]);
    const double value = how.saturates ? saturate(exact) : exact;
    out[lane] =
        std::fabs(value) < tiny
            ? std::bit_cast<float, uint32_t>(encode_flushing(value, Type::F32, how.rounding))
            : canonical(static_cast<float>(value));
  }
}

void emit_general(Decoder& decoder, const Modifiers& how, size_t arity, uint16_t flops,
                  Operation operation) {
  const Slot result = decoder.destination(0, how.type);
  std::vector<Slot> sources;
  for (size_t i = 1; i <= arity; ++i) sources.push_back(decoder.source(i, how.type));
  decoder.require(std::ranges::count(sources, lane_width(how.type), &Slot::width) ==
                      std::ssize(sources) &&
                  result.width == lane_width(how.type));
  const Type element = element_of(how.type);
  const unsigned count = is_pair(how.type) ? 2 : 1;

  Step& step = decoder.emit([=](Warp& warp, Mask lanes) {
    const CpuRounding rounding(how.rounding);
    if (element == Type::F32)
      return run_in_single(warp.registers(), lanes, how, operation, result, sources);
    const auto flush = [&](uint64_t bits) {
      return how.flushes ? flush_subnormal(bits, element) : bits;
    };
    std::array<Values, 3> in;
    for (size_t i = 0; i < arity; ++i) in[i] = warp.registers().values(sources[i]);
    Values out{};
    for (const unsigned lane : EachLane(lanes)) {
      for (unsigned shift = 0; shift < 16 * count; shift += 16) {
        std::array<double, 3> x{};
        for (size_t i = 0; i < arity; ++i)
          x[i] = how.signs[i] * decode_real(flush(in[i][lane] >> shift), element);
        double value = canonical(operation(x[0], x[1], x[2]), x[0], x[1], x[2]);
        if (how.saturates) value = saturate(value);
        if (how.rectifies && value <= 0) value = 0;
        out[lane] |= (how.flushes ? encode_flushing(value, element, how.rounding)
                                  : encode_real(value, element, how.rounding))
                     << shift;
      }
    }
    warp.registers().set_values(result, lanes, out);
  });
  step.flops = flops * count;
}

template <class Compute>
void binary(Decoder& decoder) {
  const Modifiers how(decoder);
  const auto compute = [](auto a, auto b) { return canonical(Compute{}(a, b), a, b); };
  if (!how.plain()) {
    return emit_general(decoder, how, 2, 1,
                        [](double a, double b, double) { return Compute{}(a, b); });
  }
  (how.type == Type::F32 ? vectorised<float, float, float>(decoder, compute)
                         : vectorised<double, double, double>(decoder, compute))
      .flops = 1;
}

// The product of two narrow numbers is exact. An inexact sum is made odd, so that rounding it again
// cannot mistake it for a tie.
double narrow_fma_to_odd(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double error = (product - (sum - from_c)) + (c - from_c);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

// Flips the sign if `zero` is -0.
template <class T>
T flip_sign(T value, T zero) {
  using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
  return std::bit_cast<T>(std::bit_cast<Bits>(value) ^ std::bit_cast<Bits>(zero));
}

void fused_multiply_add(Decoder& decoder) {
  Modifiers how(decoder);
  how.signs = {decoder.has(Mod::NegateProduct) ? -1.0 : 1.0, 1.0,
               decoder.has(Mod::NegateAddend) ? -1.0 : 1.0};
  if (!how.plain()) {
    const bool directed = how.rounding != Rounding::NearestEven;
    const Operation exact = [](double a, double b, double c) { return std::fma(a, b, c); };
    return emit_general(decoder, how, 3, 2, directed ? exact : narrow_fma_to_odd);
  }
  const auto emit = [&]<class T>(T product_sign, T addend_sign) {
    vectorised<T, T, T, T>(decoder, [=](T a, T b, T c) {
      const T factor = flip_sign(a, product_sign);
      const T addend = flip_sign(c, addend_sign);
      return canonical(std::fma(factor, b, addend), factor, b, addend);
    }).flops = 2;
  };
  if (how.type == Type::F64) return emit(0 * how.signs[0], 0 * how.signs[2]);
  emit(static_cast<float>(0 * how.signs[0]), static_cast<float>(0 * how.signs[2]));
}

void divide_reals(Decoder& decoder) {
  if (!decoder.has(Mod::Approx)) {
    decoder.ignore({Mod::Full});
    return binary<std::divides<>>(decoder);
  }
  // It multiplies by the reciprocal, which is zero for the very largest divisors.
  emit_general(decoder, Modifiers(decoder), 2, 1, [](double a, double b, double) {
    return std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
  });
}

// The approximate instructions get the correctly rounded result, which is within their bounds.
template <double (*kFunction)(double)>
void unary(Decoder& decoder) {
  decoder.ignore({Mod::Approx});
  emit_general(decoder, Modifiers(decoder), 1, 1,
               [](double a, double, double) { return kFunction(a); });
}

// A GPU has a slow path for the results that are not normal numbers, so observers hear of them.
template <void (*kDecode)(Decoder&)>
void noting_abnormal(Decoder& decoder) {
  kDecode(decoder);
  const ir::Instruction& instruction = decoder.instruction();
  if (instruction.has(Mod::Approx) || instruction.has(Mod::Full)) return;
  const Slot result = decoder.destination(0, instruction.types.at(0));
  Callback& run = decoder.translation().routine.steps.back().run;
  run = decoder.keep([compute = run, result](Warp& warp, Mask lanes) {
    compute(warp, lanes);
    if (!warp.machine().counts_instructions()) return;
    const Registers registers = warp.registers();
    for (const unsigned lane : EachLane(lanes)) {
      if (result.width == sizeof(double) ? !std::isnormal(registers.read<double>(result)[lane])
                                         : !std::isnormal(registers.read<float>(result)[lane]))
        return warp.machine().notify(&Observer::on_abnormal_result, warp.site(lanes));
    }
  });
}

double reciprocal(double a) { return 1 / a; }
double square_root(double a) { return std::sqrt(a); }
double reciprocal_square_root(double a) { return 1 / std::sqrt(a); }
double sine(double a) { return std::sin(a); }
double cosine(double a) { return std::cos(a); }
double logarithm(double a) { return std::log2(a); }
double exponential(double a) { return std::exp2(a); }
double hyperbolic_tangent(double a) { return std::tanh(a); }

void negate_or_absolute(Decoder& decoder) {
  const bool negates = decoder.is(Op::Neg);
  const Modifiers how(decoder);
  if (how.plain() && how.type == Type::F32) {
    vectorised<float, float>(decoder,
                             [=](float a) { return canonical(negates ? -a : std::fabs(a)); });
  } else if (negates) {
    emit_general(decoder, how, 1, 0,
                 [](double a, double, double) { return std::isnan(a) ? a : -a; });
  } else {
    emit_general(decoder, how, 1, 0,
                 [](double a, double, double) { return std::isnan(a) ? a : std::fabs(a); });
  }
}

template <double (*kPick)(double, double)>
void minimum_or_maximum(Decoder& decoder) {
  const Modifiers how(decoder);
  if (decoder.has(Mod::NaN)) {
    return emit_general(decoder, how, 2, 0, [](double a, double b, double) {
      return std::isunordered(a, b) ? NAN : kPick(a, b);
    });
  }
  if (!how.plain() || how.type != Type::F32) {
    return emit_general(decoder, how, 2, 0, [](double a, double b, double) { return kPick(a, b); });
  }
  // As integers, with the negative ones mirrored, floats sort with -0 before +0.
  const int32_t flip = decoder.is(Op::Max) ? -1 : 0;
  vectorised<float, float, float>(decoder, [=](float a, float b) {
    const auto rank = [=](float x) {
      const auto bits = std::bit_cast<int32_t>(x);
      return x == x ? bits ^ (bits >> 31 & INT32_MAX) ^ flip : INT32_MAX;
    };
    return canonical(rank(a) < rank(b) ? a : b);
  });
}

void copy_sign(Decoder& decoder) {
  const Type type = decoder.type();
  const uint64_t sign = uint64_t{1} << (ptx::bits_of(type) - 1);
  per_lane(decoder, type, {type, type},
           [=](uint64_t a, uint64_t b) { return (a & sign) | (b & ~sign); });
}

void test_class(Decoder& decoder) {
  const unsigned test = decoder.one_of(
      {Mod::Finite, Mod::Infinite, Mod::Number, Mod::Notanumber, Mod::Normal, Mod::Subnormal});
  const Type type = decoder.type();
  per_lane(decoder, Type::Pred, {type}, [=](uint64_t bits) {
    const double x = decode_real(bits, type);
    const bool subnormal = flush_subnormal(bits, type) != bits;
    // PTX counts zero as normal.
    return std::array{std::isfinite(x),
                      std::isinf(x),
                      !std::isnan(x),
                      std::isnan(x),
                      std::isfinite(x) && !subnormal,
                      subnormal}[test];
  });
}

}  // namespace

const Family kFloatingFamily = {{Op::Add, binary<std::plus<>>},
                                {Op::Sub, binary<std::minus<>>},
                                {Op::Mul, binary<std::multiplies<>>},
                                {Op::Fma, fused_multiply_add},
                                {Op::Mad, fused_multiply_add},
                                {Op::Div, noting_abnormal<divide_reals>},
                                {Op::Neg, negate_or_absolute},
                                {Op::Abs, negate_or_absolute},
                                {Op::Min, minimum_or_maximum<real_minimum>},
                                {Op::Max, minimum_or_maximum<real_maximum>},
                                {Op::Rcp, noting_abnormal<unary<reciprocal>>},
                                {Op::Sqrt, noting_abnormal<unary<square_root>>},
                                {Op::Rsqrt, unary<reciprocal_square_root>},
                                {Op::Sin, unary<sine>},
                                {Op::Cos, unary<cosine>},
                                {Op::Lg2, unary<logarithm>},
                                {Op::Ex2, unary<exponential>},
                                {Op::Tanh, unary<hyperbolic_tangent>},
                                {Op::Copysign, copy_sign},
                                {Op::Testp, test_class}};

}  // namespace cuemu::exec
