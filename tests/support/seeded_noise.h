// The safe sampler on bytes that repeat, so that a statistical test cannot fail by bad luck.
#pragma once

#include <random>

#include "privacy/secret_noise.h"

namespace tacit::test {

inline SecretNoise seeded_noise(unsigned seed) {
  return SecretNoise([random = std::mt19937(seed)](std::span<std::uint8_t> bytes) mutable {
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  });
}

}  // namespace tacit::test
