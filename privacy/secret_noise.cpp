#include "privacy/secret_noise.h"

#include <cerrno>
#include <cmath>
#include <numbers>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace tacit {
namespace {

void fill_secretly(void* target, std::size_t bytes) {
  if (getentropy(target, bytes) != 0)
    throw std::system_error(errno, std::generic_category(), "no secret randomness is to be had");
}

}  // namespace

std::uint64_t secret_word() {
  std::uint64_t word = 0;
  fill_secretly(&word, sizeof(word));
  return word;
}

// Box-Muller in float64. The radius takes 64 bits, so the tails reach 9.4 deviations.
double SecretNormals::next() {
  if (used_ == words_.size()) {
    fill_secretly(words_.data(), sizeof(words_));
    used_ = 0;
  }
  const auto word = [&] { return static_cast<double>(std::exchange(words_.at(used_++), 0)); };
  const double radius = std::sqrt(-2 * std::log((word() + 0.5) * 0x1p-64));
  return radius * std::cos(2 * std::numbers::pi * word() * 0x1p-64);
}

std::vector<double> with_secret_noise(std::vector<double> rewards, double sigma) {
  SecretNormals normals;
  for (double& reward : rewards) reward += sigma * normals.next();
  return rewards;
}

}  // namespace tacit
