// A random order of 0 .. count - 1 whose places can be found one by one, so a team needs neither a
// table nor a serial pass to make it.
#pragma once

#include "core/random.h"

namespace tacit {

class Shuffle {
 public:
  TACIT_INLINE Shuffle(const Stream& stream, int count) : keys_(stream.draw(0)), count_(count) {
    while ((1U << bits_) < to_word(count)) ++bits_;
  }

  // Each mix permutes the numbers below 2^bits. One that lands past the end is mixed again.
  template <class Int>
  TACIT_INLINE Int operator()(Int places) const {
    auto values = mixed(to_word(places));
    while (any(to_int(values) >= count_))
      values = to_int(values) >= count_ ? mixed(values) : values;
    return to_int(values);
  }

 private:
  template <class Word>
  TACIT_INLINE Word mixed(Word value) const {
    const auto mix = [&](std::uint32_t key) TACIT_INLINE_LAMBDA {
      value = ((value + key) * (key >> 15U | 1U)) & ((1U << bits_) - 1);
      value ^= value >> (bits_ / 2);
    };
    mix(keys_.x);
    mix(keys_.y);
    mix(keys_.z);
    mix(keys_.w);
    return value;
  }

  Draw<std::uint32_t> keys_;
  int count_;
  std::uint32_t bits_ = 4;  // Fewer would mix poorly.
};

}  // namespace tacit
