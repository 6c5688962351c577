// The math library, and the approximate instructions under it. Their last bits are not specified,
// so each function is only said to be within its documented error of the host's, or not.
// Flags: --extended-lambda
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>

#include "device_array.h"

constexpr int kCount = 512;

template <class Function>
__global__ void evaluate(const double* in, double* out, Function function) {
  out[threadIdx.x] = function(in[threadIdx.x]);
}

template <class Function>
void show(const char* title, double low, double high, double tolerance, Function function,
          long double (*reference)(long double)) {
  Random random;
  std::vector<double> in(kCount);
  for (double& x : in)
    x = static_cast<float>(low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53);
  const DeviceArray<double> arguments(in);
  const DeviceArray<double> results(kCount);
  evaluate<<<1, kCount>>>(arguments.data(), results.data(), function);
  const std::vector<double> out = results.read();
  int close = 0;
  for (int i = 0; i < kCount; ++i) {
    const long double exact = reference(in[i]);
    close += std::fabs(out[i] - exact) <= tolerance * std::fmax(std::fabs(exact), 1.0L);
  }
  std::printf("%-28s %d of %d within %g\n", title, close, kCount, tolerance);
}

#define SHOW(type, expression, low, high, tolerance, reference) \
  show(                                                         \
      #expression, low, high, tolerance,                        \
      [] __device__(double argument) -> double {                \
        const auto x = static_cast<type>(argument);             \
        return expression;                                      \
      },                                                        \
      [](long double x) -> long double { return reference; })

int main() {
  SHOW(float, expf(x), -80, 80, 5e-7, std::exp(x));
  SHOW(float, logf(x), 1e-3, 1e6, 5e-7, std::log(x));
  SHOW(float, sinf(x), -1e7, 1e7, 5e-7, std::sin(x));
  SHOW(float, tanhf(x), -5, 5, 5e-7, std::tanh(x));
  SHOW(float, powf(x, 2.5F), 0, 100, 1e-6, std::pow(x, 2.5L));
  SHOW(float, atan2f(x, 3), -9, 9, 5e-7, std::atan2(x, 3.0L));
  SHOW(float, erff(x), -3, 3, 5e-7, std::erf(x));
  SHOW(float, fmodf(x, 3), -1e9, 1e9, 0, std::fmod(x, 3.0L));
  SHOW(float, rsqrtf(x), 1e-3, 9, 5e-7, 1 / std::sqrt(x));
  SHOW(float, __expf(x), -5, 5, 2e-6, std::exp(x));
  SHOW(float, __log2f(x), 0.1, 99, 1e-6, std::log2(x));
  SHOW(float, __sinf(x) + __cosf(x), -3, 3, 2e-6, std::sin(x) + std::cos(x));
  SHOW(float, __fdividef(7, x), 1, 99, 5e-7, 7 / x);
  SHOW(float, __half2float(hexp(x)), -2, 2, 3e-3, std::exp(x));
  SHOW(double, exp(x), -700, 700, 1e-15, std::exp(x));
  SHOW(double, log(x), 1e-3, 1e30, 1e-15, std::log(x));
  SHOW(double, cos(x), -1e15, 1e15, 1e-15, std::cos(x));
  SHOW(double, pow(x, -1.5), 0.1, 100, 1e-15, std::pow(x, -1.5L));
  SHOW(double, cbrt(x), -99, 99, 1e-15, std::cbrt(x));
  SHOW(double, rsqrt(x), 1e-3, 9, 1e-15, 1 / std::sqrt(x));
  SHOW(double, asin(x), -1, 1, 1e-15, std::asin(x));
  SHOW(double, tgamma(x), 0.5, 20, 5e-15, std::tgamma(x));
}
