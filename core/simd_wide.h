// The widest vectors of the instruction set. Rows are padded to 8 lanes only, so with AVX-512 they
// serve the loops that matter most, and vectors of 8 serve the rest and the ends of rows.
#pragma once

#include <cstddef>

#include "core/simd.h"

#if defined(TACIT_AVX2) && defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define TACIT_AVX512
#endif

namespace tacit {

#ifdef TACIT_AVX512
constexpr int kWideLanes = 16;
#else
constexpr int kWideLanes = kLanes;
#endif

using WideFloats = float __attribute__((vector_size(4 * kWideLanes)));
using WideInts = std::int32_t __attribute__((vector_size(4 * kWideLanes)));
using WideWords = std::uint32_t __attribute__((vector_size(4 * kWideLanes)));

#ifdef TACIT_AVX512
// GCC 12 warns about the forms without a mask, which it gives an uninitialised operand.
constexpr __mmask16 kAllLanes = 0xFFFF;

// Each is as in core/simd.h.
TACIT_INLINE WideFloats to_real(WideInts value) {
  return __builtin_convertvector(value, WideFloats);
}
TACIT_INLINE WideInts to_int(WideFloats value) { return __builtin_convertvector(value, WideInts); }
TACIT_INLINE WideInts to_int(WideWords value) { return __builtin_convertvector(value, WideInts); }
TACIT_INLINE WideWords to_word(WideInts value) { return __builtin_convertvector(value, WideWords); }

TACIT_INLINE bool any(WideInts mask) {
  return _mm512_movepi32_mask(__builtin_bit_cast(__m512i, mask)) != 0;
}

template <class T>
TACIT_INLINE auto gather(const T* table, WideInts index) {
  using Lanes __attribute__((vector_size(4 * kWideLanes))) = T;
  return __builtin_bit_cast(
      Lanes, _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), kAllLanes,
                                         __builtin_bit_cast(__m512i, index), table, sizeof(T)));
}

TACIT_INLINE WideFloats square_root(WideFloats value) {
  return _mm512_maskz_sqrt_ps(kAllLanes, value);
}
TACIT_INLINE WideFloats maximum(WideFloats value, WideFloats floor) {
  return _mm512_maskz_max_ps(kAllLanes, floor, value);
}
TACIT_INLINE WideFloats minimum(WideFloats value, WideFloats ceiling) {
  return _mm512_maskz_min_ps(kAllLanes, ceiling, value);
}

// The divider is no wider than AVX2's, so an estimate and one step of Newton's method are quicker.
TACIT_INLINE WideFloats quick_root(WideFloats value) {
  const WideFloats normal =
      minimum(maximum(value, WideFloats{} + 0x1p-126F), WideFloats{} + 0x1p127F);
  const WideFloats inverse = _mm512_maskz_rsqrt14_ps(kAllLanes, normal);
  return value * inverse * (1.5F - 0.5F * inverse * (normal * inverse));
}

TACIT_INLINE WideWords multiply_wide(WideWords value, std::uint32_t factor, WideWords& low) {
  constexpr __mmask16 kEven = 0x5555;
  constexpr __mmask16 kOdd = 0xAAAA;
  const __m512i scale = _mm512_set1_epi32(static_cast<int>(factor));
  const auto words = __builtin_bit_cast(__m512i, value);
  const __m512i swapped = _mm512_maskz_shuffle_epi32(kAllLanes, words, _MM_PERM_CDAB);
  const __m512i even = _mm512_maskz_mul_epu32(0xFF, words, scale);
  const __m512i odd = _mm512_maskz_mul_epu32(0xFF, swapped, scale);
  low = __builtin_bit_cast(WideWords, _mm512_mask_shuffle_epi32(even, kOdd, odd, _MM_PERM_CDAB));
  return __builtin_bit_cast(WideWords, _mm512_mask_shuffle_epi32(odd, kEven, even, _MM_PERM_CDAB));
}

TACIT_INLINE void transpose_quads(WideFloats (&rows)[4]) {
  const __m512 low01 = _mm512_maskz_unpacklo_ps(kAllLanes, rows[0], rows[1]);
  const __m512 high01 = _mm512_maskz_unpackhi_ps(kAllLanes, rows[0], rows[1]);
  const __m512 low23 = _mm512_maskz_unpacklo_ps(kAllLanes, rows[2], rows[3]);
  const __m512 high23 = _mm512_maskz_unpackhi_ps(kAllLanes, rows[2], rows[3]);
  rows[0] = _mm512_maskz_shuffle_ps(kAllLanes, low01, low23, 0x44);
  rows[1] = _mm512_maskz_shuffle_ps(kAllLanes, low01, low23, 0xEE);
  rows[2] = _mm512_maskz_shuffle_ps(kAllLanes, high01, high23, 0x44);
  rows[3] = _mm512_maskz_shuffle_ps(kAllLanes, high01, high23, 0xEE);
}

TACIT_INLINE FloatLanes sum_halves(WideFloats value) {
  return __builtin_shufflevector(value, value, 0, 1, 2, 3, 4, 5, 6, 7) +
         __builtin_shufflevector(value, value, 8, 9, 10, 11, 12, 13, 14, 15);
}

// Eight floats from each of two places, and back.
TACIT_INLINE WideFloats load_halves(const float* low, const float* high) {
  return _mm512_mask_broadcast_f32x8(_mm512_maskz_broadcast_f32x8(kAllLanes, _mm256_loadu_ps(low)),
                                     0xFF00, _mm256_loadu_ps(high));
}
TACIT_INLINE void store_halves(float* low, float* high, WideFloats value) {
  _mm256_storeu_ps(low, __builtin_shufflevector(value, value, 0, 1, 2, 3, 4, 5, 6, 7));
  _mm256_storeu_ps(high, __builtin_shufflevector(value, value, 8, 9, 10, 11, 12, 13, 14, 15));
}
#endif

// Four floats from place `at` on, of each of rows 0, 4 and so on.
TACIT_INLINE WideFloats load_quads(const float* const* rows, std::ptrdiff_t at) {
#if defined(TACIT_AVX512)
  __m512 quads = _mm512_maskz_broadcast_f32x4(kAllLanes, _mm_loadu_ps(rows[0] + at));
  quads = _mm512_mask_broadcast_f32x4(quads, 0x00F0, _mm_loadu_ps(rows[4] + at));
  quads = _mm512_mask_broadcast_f32x4(quads, 0x0F00, _mm_loadu_ps(rows[8] + at));
  return _mm512_mask_broadcast_f32x4(quads, 0xF000, _mm_loadu_ps(rows[12] + at));
#elif defined(TACIT_AVX2)
  return _mm256_loadu2_m128(rows[4] + at, rows[0] + at);
#else
  return WideFloats{rows[0][at], rows[0][at + 1], rows[0][at + 2], rows[0][at + 3]};
#endif
}

}  // namespace tacit
