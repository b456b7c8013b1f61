// Noise for what is published: from the operating system's cryptographic generator, so that nobody
// can replay it. Nothing of it is kept.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tacit {

std::uint64_t secret_word();

class SecretNormals {
 public:
  double next();

 private:
  std::array<std::uint64_t, 32> words_{};  // As many as the system gives at once.
  std::size_t used_ = words_.size();
};

std::vector<double> with_secret_noise(std::vector<double> rewards, double sigma);

}  // namespace tacit
