// Hashes what identifies a run into its Philox key. Stored results depend on every bit of this.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/random.h"

namespace tacit {

inline Key key_of(std::uint64_t bits) {
  return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}

class KeyHasher {
 public:
  // Each word goes through Philox itself, keyed by all that came before it.
  KeyHasher& add_integer(std::uint64_t value) {
    const Key words = key_of(value);
    Draw<std::uint32_t> block[1] = {{words.low, words.high, 0, 1}};
    philox(block, key_);
    key_ = {block[0].x, block[0].y};
    return *this;
  }

  KeyHasher& add_real(double value) {
    return add_integer(same_bits<std::uint64_t>(value + 0.0));  // The sum turns -0 into 0.
  }

  KeyHasher& add_text(std::string_view text) {
    for (const char letter : text) add_integer(static_cast<unsigned char>(letter));
    return add_integer(text.size());
  }

  KeyHasher& add_key(Key key) { return add_integer(key.low).add_integer(key.high); }

  Key key() const { return key_; }

 private:
  Key key_;
};

}  // namespace tacit
