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

// The tanh of several vectors, in place. Their steps interleave, which hides each one's
// latency. With exp(2x) = 2^n above / below, for two quadratics in the
// rest of the exponent, a single division gives (exp(2x) - 1) / (exp(2x) + 1).
template <class Real, int N>
TACIT_INLINE void hyperbolic_tangents(Real (&values)[N]) {
  constexpr float kToExponent = 2 / kLog2;
  constexpr float kRounder = 0x1.8p23F;  // A sum with it holds a whole number in its last bits.
  constexpr float kEven = 25.0389235F, kOdd = 8.67777584F;
  Real rounded[N], rests[N];
  TACIT_UNROLL
  for (Real& value : values) value = clamp_magnitude(value, 10.0F);
  TACIT_UNROLL
  for (int i = 0; i < N; ++i) rounded[i] = values[i] * kToExponent + kRounder;
  TACIT_UNROLL
  for (int i = 0; i < N; ++i) rests[i] = values[i] * kToExponent - (rounded[i] - kRounder);
  TACIT_UNROLL
  for (int i = 0; i < N; ++i) {
    using Word = decltype(to_word(IntOf<Real>{}));
    const Real above = same_bits<Real>(same_bits<Word>((rests[i] + kOdd) * rests[i] + kEven) +
                                       (same_bits<Word>(rounded[i]) << 23U));
    const Real below = (rests[i] - kOdd) * rests[i] + kEven;
    values[i] = (above - below) / (above + below);
  }
}

// The error is absolute, about 3e-7.
template <class Real>
TACIT_INLINE Real hyperbolic_tangent(Real x) {
  if constexpr (std::is_same_v<Real, float>) {
    return 1.0F - quick_divide(2.0F, exponential(2.0F * x) + 1.0F);
  } else {
    Real alone[] = {x};
    hyperbolic_tangents(alone);
    return alone[0];
  }
}

template <class Real>
TACIT_INLINE Real logistic(Real logit) {
  return 0.5F + 0.5F * hyperbolic_tangent(0.5F * logit);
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
