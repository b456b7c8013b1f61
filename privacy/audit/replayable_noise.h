// The safe sampler on bytes that follow from a key. It protects nothing, and lets audits and
// previews run the code of a release and still repeat.
#pragma once

#include <cstring>
#include <random>

#include "core/random.h"
#include "privacy/secret_noise.h"

namespace tacit {

inline SecretNoise replayable_noise(Key key) {
  const std::mt19937_64 seeded(std::uint64_t{key.high} << 32U | key.low);
  return SecretNoise([words = seeded](std::span<std::uint8_t> bytes) mutable {
    for (std::size_t first = 0; first < bytes.size(); first += sizeof(std::uint64_t)) {
      const std::uint64_t word = words();
      std::memcpy(&bytes[first], &word, std::min(sizeof(word), bytes.size() - first));
    }
  });
}

}  // namespace tacit
