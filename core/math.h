// Elementary functions over lanes, accurate to a few units in the last place of a float.
#pragma once

#include <type_traits>

#include "core/lanes.h"

namespace tacit {

constexpr float kLog2 = 0.69314718056F;
constexpr float kPi = 3.14159265359F;
constexpr float kInfinity = HUGE_VALF;

// constant + x * (next + x * (...)).
template <class Real, class... Rest>
TACIT_INLINE Real polynomial(Real x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat<Real>(constant);
  } else {
    return polynomial(x, rest...) * x + constant;
  }
}

// For positive, normal x. Splits x into m * 2^e with m near 1, then sums 2 atanh((m-1)/(m+1)).
template <class Real>
TACIT_INLINE Real natural_log(Real x) {
  constexpr int kRootHalfBits = 0x3F3504F3;
  const auto shifted = same_bits<IntOf<Real>>(x) - kRootHalfBits;
  const Real mantissa = same_bits<Real>((shifted & 0x7FFFFF) + kRootHalfBits);
  const Real ratio = (mantissa - 1.0F) / (mantissa + 1.0F);
  const Real series = polynomial(ratio * ratio, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  return to_real(shifted >> 23) * kLog2 + ratio * series;
}

template <class Real>
TACIT_INLINE Real exponential(Real x) {
  if constexpr (std::is_same_v<Real, float>) {
    return expf(x);
  } else {
    // The upper limit lands on the exponent of infinity.
    x = minimum(maximum(x, splat<Real>(-87.0F)), splat<Real>(89.0F));
    const auto biased = to_int(x * (1 / kLog2) + 127.5F);
    const Real twos = to_real(biased - 127);
    constexpr float kLog2Head = 0.693145751953125F;
    constexpr float kLog2Tail = 1.42860682e-6F;
    const Real rest = x - twos * kLog2Head - twos * kLog2Tail;
    return same_bits<Real>(to_word(biased) << 23U) *
           polynomial(rest, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720);
  }
}

// Exact on the CPU; on a GPU it trades two units in the last place for a much shorter sequence.
template <class Real>
TACIT_INLINE Real quick_divide(Real numerator, Real denominator) {
#ifdef TACIT_DEVICE_INTRINSICS
  return __fdividef(numerator, denominator);
#else
  return numerator / denominator;
#endif
}

// For a value that is not negative. Only AVX-512 has a quicker way, which is a few units off.
template <class Real>
TACIT_INLINE Real quick_root(Real value) {
  return square_root(value);
}

// The error is absolute, about 3e-7. A vector has no instruction for the exponential, and a
// quotient of two polynomials, fitted on [0, 8], takes it half the time.
template <class Real>
TACIT_INLINE Real hyperbolic_tangent(Real x) {
  if constexpr (std::is_same_v<Real, float>) {
    return 1.0F - quick_divide(2.0F, exponential(2.0F * x) + 1.0F);
  } else {
    x = clamp_magnitude(x, 8.0F);
    return x *
           polynomial(x * x, 1.0F, 0.134437402F, 3.57069488e-3F, 2.18796487e-5F, 1.52091028e-8F) /
           polynomial(x * x, 1.0F, 0.467770681F, 2.61610146e-2F, 3.40980941e-4F, 8.51384733e-7F);
  }
}

// For |x| <= pi/2, so there is no argument reduction, which costs a CUDA kernel a stack frame.
template <class Real>
TACIT_INLINE Real small_sine(Real x) {
  return x * polynomial(x * x, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880,
                        -1.0F / 39916800);
}

template <class Real>
TACIT_INLINE Real small_cosine(Real x) {
  return polynomial(x * x, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800,
                    1.0F / 479001600);
}

// The nearest whole number, for |x| < 2^31.
template <class Real>
TACIT_INLINE IntOf<Real> nearest_int(Real x) {
  return to_int(x + (x < 0.0F ? splat<Real>(-0.5F) : splat<Real>(0.5F)));
}

template <class Real>
struct SineAndCosine {
  Real sine, cosine;
};

// The error is absolute, about 2e-7 for |x| < 1,000.
template <class Real>
TACIT_INLINE SineAndCosine<Real> sine_and_cosine(Real x) {
  constexpr float kPiHead = 3.140625F;  // So short that its multiples are exact.
  constexpr float kPiTail = 9.67653589793e-4F;
  const auto half_turns = nearest_int(x * (1 / kPi));
  const Real rest = x - to_real(half_turns) * kPiHead - to_real(half_turns) * kPiTail;
  const Real sign = 1.0F - 2.0F * to_real(half_turns & 1);
  return {sign * small_sine(rest), sign * small_cosine(rest)};
}

TACIT_INLINE bool is_finite(float value) { return magnitude(value) < kInfinity; }

}  // namespace tacit
