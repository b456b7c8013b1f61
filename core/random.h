// Counter-based randomness: Philox4x32-10 (Salmon et al. 2011). A draw is a pure function of the
// run's key and of (index, step, purpose), so no order of threads, slices or runs can change it.
#pragma once

#include <cstdint>

#include "core/math.h"

// NVRTC has none of the toolkit's headers. Both forms give the same bits.
#if (defined(__CUDACC__) && !defined(__CUDACC_RTC__)) || \
    (defined(TACIT_EMULATOR) && __has_include(<curand_philox4x32_x.h>))
#include <curand_philox4x32_x.h>
#ifdef TACIT_DEVICE_INTRINSICS
#define TACIT_CURAND_PHILOX
#endif
#endif

namespace tacit {

struct Key {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

// The numbers are part of every stored result: add to them, never renumber.
enum class Purpose : std::uint32_t {
  kWeights = 0,
  kDiscriminatorWeights = 1,
  kStart = 2,
  kStep = 3,
  kReferenceStep = 4,
  kBatch = 5,
  kGradientNoise = 6,
  kEvaluationStart = 7,
  kEvaluationStep = 8,
  kShuffle = 9,
  kCriticWeights = 10,
  kCriticNoise = 11,
  kFunctionalNoise = 12,
  kRewardNoise = 13,
  kBackupNoise = 14,
  kRandomPolicy = 15,
};

template <class Word>
struct Draw {
  Word x, y, z, w;

  TACIT_INLINE Draw<std::uint32_t> of_lane(int lane) const {
    return {x[lane], y[lane], z[lane], w[lane]};
  }
};

// As multiply_wide, but the high halves come with their lanes swapped. Most types swap none.
template <class Word>
TACIT_INLINE Word multiply_swapping(Word value, std::uint32_t factor, Word& low) {
  return multiply_wide(value, factor, low);
}
template <class Word>
TACIT_INLINE Word swap_lanes(Word value) {
  return value;
}

// Encrypts N counters at once. Their rounds interleave, which hides the multiplier's latency.
template <class Word, int N>
TACIT_INLINE void philox(Draw<Word> (&counters)[N], Key key) {
#ifdef TACIT_CURAND_PHILOX
  for (Draw<Word>& counter : counters) {
    const uint4 words = curand_Philox4x32_10({counter.x, counter.y, counter.z, counter.w},  //
                                             {key.low, key.high});
    counter = {words.x, words.y, words.z, words.w};
  }
#else
  // A round keeps y and w swapped against x and z, and an even number of rounds restores the order.
  const auto swap_second_words = [&]() TACIT_INLINE_LAMBDA {
    TACIT_UNROLL
    for (Draw<Word>& counter : counters) {
      counter.y = swap_lanes(counter.y);
      counter.w = swap_lanes(counter.w);
    }
  };
  swap_second_words();
  TACIT_UNROLL
  for (int round = 0; round < 10; ++round) {
    TACIT_UNROLL
    for (Draw<Word>& counter : counters) {
      Word low_x;
      Word low_z;
      const Word high_x = multiply_swapping(counter.x, 0xD2511F53U, low_x);
      const Word high_z = multiply_swapping(counter.z, 0xCD9E8D57U, low_z);
      counter = {high_z ^ (counter.y ^ key.low), low_z, high_x ^ (counter.w ^ key.high), low_x};
    }
    key.low += 0x9E3779B9U;
    key.high += 0xBB67AE85U;
  }
  swap_second_words();
#endif
}

// The draws of one purpose at one step of a run.
struct Stream {
  Key key;
  Purpose purpose;
  int step;

  template <class Int>
  TACIT_INLINE auto counter(Int index) const {
    using Word = decltype(to_word(index));
    return Draw<Word>{to_word(index), splat<Word>(to_word(step)),
                      splat<Word>(static_cast<std::uint32_t>(purpose)), Word{}};
  }

  template <class Int>
  TACIT_INLINE auto draw(Int index) const {
    decltype(counter(index)) words[1] = {counter(index)};
    philox(words, key);
    return words[0];
  }
};

// Uniform in (0, 1]. Small values keep all 31 bits, which the tails of a logarithm need.
template <class Word>
TACIT_INLINE auto unit_uniform(Word word) {
  return to_real(to_int(word >> 1U)) * 0x1p-31F + 0x1p-32F;
}

// Uniform over 0 .. count - 1.
template <class Word>
TACIT_INLINE auto uniform_below(Word word, int count) {
  Word low;
  return to_int(multiply_wide(word, to_word(count), low));
}

template <class Real>
struct NormalPair {
  Real first, second;
};

// The two halves of Box-Muller. The tails reach 6.66 deviations; a true normal passes that once in
// 4e10 draws.
template <class Word>
TACIT_INLINE auto normal_radius(Word word) {
#ifdef TACIT_DEVICE_INTRINSICS
  return sqrtf(fmaxf(-2.0F * __logf(unit_uniform(word)), 0.0F));
#else
  return quick_root(-2.0F * natural_log(unit_uniform(word)));
#endif
}

template <class Real, class Word>
TACIT_INLINE NormalPair<Real> at_random_angle(Real radius, Word word) {
#ifdef TACIT_DEVICE_INTRINSICS
  const float angle = to_real(to_int(word)) * (kPi * 0x1p-31F);
  return {radius * __cosf(angle), radius * __sinf(angle)};
#else
  const Real half_angle = to_real(to_int(word)) * (kPi * 0x1p-32F);
  const Real sine = small_sine(half_angle);
  const Real chord = 2.0F * radius * sine;
  return {radius - chord * sine, chord * small_cosine(half_angle)};
#endif
}

template <class Word>
TACIT_INLINE auto normal_pair(Word radius_word, Word angle_word) {
  return at_random_angle(normal_radius(radius_word), angle_word);
}

}  // namespace tacit
