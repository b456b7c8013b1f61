// A random order of 0 .. count - 1 whose places can be found one by one, so a team needs neither a
// table nor a serial pass to make it.
#pragma once

#include "core/random.h"

namespace tacit {

class Shuffle {
 public:
  TACIT_INLINE Shuffle(const Stream& stream, int count) : keys_(stream.draw(0)), count_(count) {
    while ((1U << bits_) < count_) ++bits_;
  }

  // Each mix permutes the numbers below 2^bits. One that lands past the end is mixed again.
  TACIT_INLINE int operator()(int place) const {
    std::uint32_t value = place;
    do {
      value = mix(mix(mix(mix(value, keys_.x), keys_.y), keys_.z), keys_.w);
    } while (value >= count_);
    return to_int(value);
  }

 private:
  TACIT_INLINE std::uint32_t mix(std::uint32_t value, std::uint32_t key) const {
    value = ((value + key) * (key >> 15U | 1U)) & ((1U << bits_) - 1);
    return value ^ (value >> (bits_ / 2));
  }

  Draw<std::uint32_t> keys_;
  std::uint32_t count_;
  std::uint32_t bits_ = 4;  // Fewer would mix poorly.
};

}  // namespace tacit
