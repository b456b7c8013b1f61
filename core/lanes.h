// Code that is written once over "lanes": a scalar in a CUDA thread, a SIMD vector on the CPU.
// Both support arithmetic, comparisons and `condition ? a : b`; this header adds the rest.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/annotations.h"
#ifndef __CUDACC__
#include "core/simd_wide.h"
#endif

namespace tacit {

// Arrays that are walked in lanes are padded to a multiple of this, whichever team walks them.
constexpr int kLaneMultiple = 8;

TACIT_INLINE float to_real(std::int32_t value) { return static_cast<float>(value); }
TACIT_INLINE std::int32_t to_int(float value) { return static_cast<std::int32_t>(value); }
TACIT_INLINE std::int32_t to_int(std::uint32_t value) { return static_cast<std::int32_t>(value); }
TACIT_INLINE std::uint32_t to_word(std::int32_t value) { return static_cast<std::uint32_t>(value); }
TACIT_INLINE bool any(bool condition) { return condition; }
TACIT_INLINE float square_root(float value) { return sqrtf(value); }

template <class T>
TACIT_INLINE T gather(const T* table, std::int32_t index) {
  return table[index];
}

TACIT_INLINE std::uint32_t multiply_wide(std::uint32_t value, std::uint32_t factor,
                                         std::uint32_t& low) {
  const std::uint64_t product = std::uint64_t{value} * factor;
  low = static_cast<std::uint32_t>(product);
  return static_cast<std::uint32_t>(product >> 32U);
}

template <class Lanes>
constexpr int kLanesOf = sizeof(Lanes) / 4;  // Every lane is 32 bits wide.

template <class Real>
using IntOf = decltype(to_int(Real{}));
template <class Int>
using RealOf = decltype(to_real(Int{}));
// What a comparison gives: a bool, or a mask over lanes.
template <class Real>
using FlagOf = decltype(Real{} > Real{});

template <class Lanes, class Scalar>
TACIT_INLINE Lanes splat(Scalar value) {
  return value - Lanes{};  // Unlike an addition of zero, this compiles to nothing.
}

template <class Lanes, class Scalar>
TACIT_INLINE Lanes load(const Scalar* source) {
  if constexpr (sizeof(Lanes) == sizeof(Scalar)) {
    return *source;
  } else {
    // Unlike memcpy, a typed access tells the compiler that it cannot touch a pointer or a size.
    using Unaligned __attribute__((aligned(alignof(Scalar)))) = Lanes;
    return *reinterpret_cast<const Unaligned*>(source);
  }
}

template <class Lanes, class Scalar>
TACIT_INLINE void store(Scalar* target, Lanes value) {
  if constexpr (sizeof(Lanes) == sizeof(Scalar)) {
    *target = value;
  } else {
    using Unaligned __attribute__((aligned(alignof(Scalar)))) = Lanes;
    *reinterpret_cast<Unaligned*>(target) = value;
  }
}

template <class Real>
TACIT_INLINE Real load_as_real(const std::int64_t* source) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return static_cast<float>(*source);
  } else {
#ifndef __CUDACC__
    using Longs __attribute__((vector_size(2 * sizeof(Real)), aligned(8))) = std::int64_t;
    return __builtin_convertvector(*reinterpret_cast<const Longs*>(source), Real);
#endif
  }
}

template <class Lanes>
TACIT_INLINE void add(float* total, Lanes term) {
  store(total, load<Lanes>(total) + term);
}

template <class To, class From>
TACIT_INLINE To same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

// first, first + 1, ... across the lanes.
template <class Int>
TACIT_INLINE Int count_from(int first) {
  if constexpr (sizeof(Int) == sizeof(int)) {
    return first;
  } else {
    constexpr std::int32_t kOffsets[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load<Int>(kOffsets) + first;
  }
}

// Set in the first `count` lanes, of which there is at least one.
template <class Real>
TACIT_INLINE FlagOf<Real> first_lanes([[maybe_unused]] int count = kLanesOf<Real>) {
  if constexpr (kLanesOf<Real> == 1) {
    return true;
  } else {
    return count_from<IntOf<Real>>(0) < count;
  }
}

template <class Lanes>
TACIT_INLINE auto lane_of(Lanes value, [[maybe_unused]] int lane) {
  if constexpr (kLanesOf<Lanes> == 1) {
    return value;
  } else {
    return value[lane];
  }
}

// Calls body(lane) for each lane that is set.
template <class Flag, class Body>
TACIT_INLINE void each_set_lane(Flag flag, Body body) {
  if constexpr (sizeof(Flag) == sizeof(bool)) {
    if (flag) body(0);
  } else {
    for (auto bits = lane_bits(flag); bits != 0; bits &= bits - 1) body(__builtin_ctz(bits));
  }
}

// The places of the other lanes are not touched, since they may be another team's.
template <class Real>
TACIT_INLINE void store_where(FlagOf<Real> flag, float* target, Real value) {
  if constexpr (kLanesOf<Real> == 1) {
    if (flag) *target = value;
  } else if (any(!flag)) {
    each_set_lane(flag, [&](int lane) TACIT_INLINE_LAMBDA { target[lane] = value[lane]; });
  } else {
    store(target, value);
  }
}

// These two pass on a NaN in `value`, so that a diverged run stays visible.
template <class Lanes>
TACIT_INLINE Lanes maximum(Lanes value, Lanes floor) {
  return floor > value ? floor : value;
}

template <class Lanes>
TACIT_INLINE Lanes minimum(Lanes value, Lanes ceiling) {
  return ceiling < value ? ceiling : value;
}

template <class Real>
TACIT_INLINE Real clamp_magnitude(Real value, float limit) {
  return minimum(maximum(value, splat<Real>(-limit)), splat<Real>(limit));
}

template <class Real>
TACIT_INLINE Real magnitude(Real value) {
  return maximum(value, -value);
}

}  // namespace tacit
