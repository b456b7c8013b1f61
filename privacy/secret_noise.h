// The one source of noise for all that is published. Its bits come from the operating system's
// cryptographic generator, so nobody can replay it. It uses no floating point, whose gaps would let
// the low bits of a noisy number show the true one (Mironov 2012).
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

namespace tacit {

std::uint64_t secret_word();

class SecretNoise {
 public:
  using FillBytes = std::function<void(std::span<std::uint8_t>)>;

  SecretNoise();
  // For tests, which must be repeatable.
  explicit SecretNoise(FillBytes fill) : fill_(std::move(fill)) {}
  // A copy would give the same noise again.
  SecretNoise(const SecretNoise&) = delete;
  SecretNoise& operator=(const SecretNoise&) = delete;

  // A normal number of this deviation, rounded to the nearest integer, with exactly that
  // distribution. Adding it to an integer equals rounding the Gaussian mechanism's output, so the
  // mechanism's guarantee holds unchanged. The deviation is from 1 to kLargestDeviation.
  std::int64_t rounded_normal(std::int64_t deviation);
  static constexpr std::int64_t kLargestDeviation = std::int64_t{1} << 55;

  std::uint64_t word();
  // Takes each item with exactly this probability, on its own. The chosen ones are moved to the
  // front, and returned.
  std::span<std::uint32_t> sample(std::span<std::uint32_t> items, double probability);

 private:
  class Fraction;

  std::uint8_t next_byte();
  int uniform_below(int count);
  // Each of the two is true with the probability that its name gives.
  bool exp_of_minus_half();
  bool exp_of_minus_slope(int whole, Fraction& fraction);

  FillBytes fill_;
  std::array<std::uint8_t, 4096> bytes_{};
  std::size_t used_ = bytes_.size();
};

}  // namespace tacit
