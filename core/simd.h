// The CPU's vector types, and the few operations on them that have no operator.
#pragma once

#include <cstdint>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "core/annotations.h"

#if defined(__AVX2__) && defined(__FMA__)
#define TACIT_AVX2
#endif

namespace tacit {

#ifdef TACIT_AVX2
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

using FloatLanes = float __attribute__((vector_size(4 * kLanes)));
using IntLanes = std::int32_t __attribute__((vector_size(4 * kLanes)));
using WordLanes = std::uint32_t __attribute__((vector_size(4 * kLanes)));
using FloatQuad = float __attribute__((vector_size(16)));

TACIT_INLINE FloatLanes to_real(IntLanes value) {
  return __builtin_convertvector(value, FloatLanes);
}
TACIT_INLINE IntLanes to_int(FloatLanes value) { return __builtin_convertvector(value, IntLanes); }
TACIT_INLINE IntLanes to_int(WordLanes value) { return __builtin_convertvector(value, IntLanes); }
TACIT_INLINE WordLanes to_word(IntLanes value) { return __builtin_convertvector(value, WordLanes); }

// Bit k is set where lane k is.
TACIT_INLINE int lane_bits(IntLanes mask) {
#if defined(TACIT_AVX2)
  return _mm256_movemask_ps(__builtin_bit_cast(__m256, mask));
#elif defined(__SSE2__)
  return _mm_movemask_ps(__builtin_bit_cast(__m128, mask));
#else
  return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}
TACIT_INLINE bool any(IntLanes mask) { return lane_bits(mask) != 0; }

template <class T>
TACIT_INLINE auto gather(const T* table, IntLanes index) {
  using Lanes __attribute__((vector_size(4 * kLanes))) = T;
#ifdef TACIT_AVX2
  return Lanes{table[index[0]], table[index[1]], table[index[2]], table[index[3]],
               table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
#else
  return Lanes{table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

TACIT_INLINE FloatLanes square_root(FloatLanes value) {
#if defined(TACIT_AVX2)
  return _mm256_sqrt_ps(value);
#elif defined(__SSE2__)
  return _mm_sqrt_ps(value);
#else
  for (int lane = 0; lane < kLanes; ++lane) value[lane] = __builtin_sqrtf(value[lane]);
  return value;
#endif
}

#ifdef TACIT_AVX2
// As in core/lanes.h, in one instruction: x86 returns the second operand when either is NaN.
TACIT_INLINE FloatLanes maximum(FloatLanes value, FloatLanes floor) {
  return _mm256_max_ps(floor, value);
}
TACIT_INLINE FloatLanes minimum(FloatLanes value, FloatLanes ceiling) {
  return _mm256_min_ps(ceiling, value);
}
#endif

// Returns the high half of each 64-bit product and leaves the low half in `low`.
TACIT_INLINE WordLanes multiply_wide(WordLanes value, std::uint32_t factor, WordLanes& low) {
#ifdef TACIT_AVX2
  const __m256i scale = _mm256_set1_epi32(static_cast<int>(factor));
  const auto words = __builtin_bit_cast(__m256i, value);
  const __m256i even = _mm256_mul_epu32(words, scale);
  const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(words, 32), scale);
  low = __builtin_bit_cast(WordLanes, _mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xAA));
  return __builtin_bit_cast(WordLanes, _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
#else
  WordLanes high{};
  for (int lane = 0; lane < kLanes; ++lane) {
    high[lane] = static_cast<std::uint32_t>((std::uint64_t{value[lane]} * factor) >> 32U);
  }
  low = value * factor;
  return high;
#endif
}

#ifdef TACIT_AVX2
// AVX2 finds the high halves quickest in this order of lanes. See philox in core/random.h.
TACIT_INLINE WordLanes swap_lanes(WordLanes value) {
  return __builtin_shufflevector(value, value, 0, 2, 1, 3, 4, 6, 5, 7);
}
TACIT_INLINE WordLanes multiply_swapping(WordLanes value, std::uint32_t factor, WordLanes& low) {
  const __m256i scale = _mm256_set1_epi32(static_cast<int>(factor));
  const auto words = __builtin_bit_cast(__m256i, value);
  const __m256 even = _mm256_castsi256_ps(_mm256_mul_epu32(words, scale));
  const __m256 odd = _mm256_castsi256_ps(_mm256_mul_epu32(_mm256_srli_epi64(words, 32), scale));
  low = value * factor;
  return __builtin_bit_cast(WordLanes, _mm256_shuffle_ps(even, odd, 0xDD));
}
#endif

// Transposes each 4x4 block of the four vectors.
TACIT_INLINE void transpose_quads(FloatLanes (&rows)[4]) {
#ifdef TACIT_AVX2
#define TACIT_PICK(a, b, i, j, k, l)                                                       \
  __builtin_shufflevector(a, b, (i) + (i) / 4 * 4, (j) + (j) / 4 * 4, (k) + (k) / 4 * 4,   \
                          (l) + (l) / 4 * 4, (i) + (i) / 4 * 4 + 4, (j) + (j) / 4 * 4 + 4, \
                          (k) + (k) / 4 * 4 + 4, (l) + (l) / 4 * 4 + 4)
#else
#define TACIT_PICK(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#endif
  const FloatLanes low01 = TACIT_PICK(rows[0], rows[1], 0, 4, 1, 5);
  const FloatLanes high01 = TACIT_PICK(rows[0], rows[1], 2, 6, 3, 7);
  const FloatLanes low23 = TACIT_PICK(rows[2], rows[3], 0, 4, 1, 5);
  const FloatLanes high23 = TACIT_PICK(rows[2], rows[3], 2, 6, 3, 7);
  rows[0] = TACIT_PICK(low01, low23, 0, 1, 4, 5);
  rows[1] = TACIT_PICK(low01, low23, 2, 3, 6, 7);
  rows[2] = TACIT_PICK(high01, high23, 0, 1, 4, 5);
  rows[3] = TACIT_PICK(high01, high23, 2, 3, 6, 7);
#undef TACIT_PICK
}

// The sum of the lanes of each of four vectors.
TACIT_INLINE FloatQuad sum_lanes(const FloatLanes (&rows)[4]) {
#ifdef TACIT_AVX2
  const auto fold = [](__m256 a, __m256 b) TACIT_INLINE_LAMBDA {
    return _mm256_blend_ps(a, b, 0xAA) + _mm256_permute_ps(_mm256_blend_ps(b, a, 0xAA), 0xB1);
  };
  const __m256 first = fold(rows[0], rows[1]);
  const __m256 second = fold(rows[2], rows[3]);
  const __m256 sums = _mm256_blend_ps(first, second, 0xCC) + _mm256_shuffle_ps(first, second, 0x4E);
  return _mm256_castps256_ps128(sums) + _mm256_extractf128_ps(sums, 1);
#else
  FloatLanes columns[4] = {rows[0], rows[1], rows[2], rows[3]};
  transpose_quads(columns);
  return (columns[0] + columns[1]) + (columns[2] + columns[3]);
#endif
}

}  // namespace tacit
