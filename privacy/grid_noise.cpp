#include "privacy/grid_noise.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "privacy/confidence.h"
#include "privacy/gaussian.h"

namespace tacit {
namespace {

// Outweighs the rounding of the few float64 operations that give a deviation or a norm.
constexpr double kRoundingMargin = 1 + 1e-7;

std::int64_t whole_deviation(double steps) {
  const double whole = std::ceil(steps * kRoundingMargin);
  if (!(whole >= 1 && whole <= SecretNoise::kLargestDeviation))
    throw std::domain_error("the noise would be too large to draw; raise ε");
  return static_cast<std::int64_t>(whole);
}

}  // namespace

// Each value has a grid whose step is a power of two, so scaling is exact. Truncation can part two
// neighbours by one more step in each value, which `widening` pays for.
std::vector<double> with_secret_noise(std::vector<double> values, std::span<const double> amounts,
                                      double unit_sigma, SecretNoise& noise) {
  constexpr int kBits = 44;  // A deviation has from 2^44 to 2^45 steps.
  const double widening = 1 + std::sqrt(std::ssize(values)) * std::ldexp(unit_sigma, -kBits);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double sigma = unit_sigma * amounts[i];
    const int exponent = kBits - std::ilogb(sigma);
    const auto drawn = static_cast<double>(
        noise.rounded_normal(whole_deviation(std::ldexp(sigma, exponent) * widening)));
    // Both terms are exact integers, so the rounded sum depends on their true sum alone.
    values[i] = std::ldexp(std::trunc(std::ldexp(values[i], exponent)) + drawn, -exponent);
  }
  return values;
}

std::int64_t CountNoise::weight_among(std::size_t cells) {
  return static_cast<std::int64_t>(kOneUser / std::sqrt(static_cast<double>(cells)));
}

CountNoise::CountNoise(double unit_sigma, double norm, SecretNoise& noise)
    : deviation_(whole_deviation(unit_sigma * norm * kOneUser)), noise_(noise) {}

double CountNoise::noisy(std::int64_t steps) {
  return static_cast<double>(steps + noise_.rounded_normal(deviation_)) / kOneUser;
}

double CountNoise::threshold(double probability) const {
  return 1 + 1.0 / kOneUser - kRoundingMargin * sigma() * normal_quantile(probability);
}

// What is released is total[t] = correlation * total[t - 1] + sum[t], with independent noise. A
// user's vector of norm n moves all the totals by n times correlated_noise_gain. Rounding the
// product moves each number of each total by less than 1 / (1 - correlation) more.
CorrelatedSums::CorrelatedSums(std::size_t size, double unit_sigma, double correlation, int steps,
                               DrawNoise draw_noise)
    : draw_noise_(std::move(draw_noise)),
      correlation_(static_cast<std::int64_t>(std::ldexp(correlation, 32))),
      totals_(size),
      last_noisy_(size) {
  const double gain = correlated_noise_gain(correlation, steps);
  // With 2^32 steps to a unit, the sum of a billion users fits.
  steps_per_unit_ = std::min(0x1p32, 0x1p52 / (unit_sigma * gain));
  const double rounding = std::sqrt(static_cast<double>(size) * steps) / (1 - correlation);
  deviation_ = whole_deviation(unit_sigma * (steps_per_unit_ * gain + rounding));
}

void CorrelatedSums::add(std::span<const float> vector) {
  double squares = 0;
  for (const double value : vector) squares += value * value;
  if (!std::isfinite(squares)) return;
  const double scale = steps_per_unit_ / std::max(1.0, kRoundingMargin * std::sqrt(squares));
  // The cast is towards zero, so the norm cannot grow.
  for (std::size_t i = 0; i < totals_.size(); ++i)
    totals_[i] += static_cast<std::int64_t>(scale * vector[i]);
}

void CorrelatedSums::release(std::span<float> noisy_sum) {
  __extension__ using Wide = __int128;
  const double correlation = std::ldexp(static_cast<double>(correlation_), -32);
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    const auto noisy = static_cast<double>(totals_[i] + draw_noise_(deviation_));
    noisy_sum[i] = static_cast<float>((noisy - correlation * last_noisy_[i]) / steps_per_unit_);
    last_noisy_[i] = noisy;
    totals_[i] = static_cast<std::int64_t>(Wide{totals_[i]} * correlation_ >> 32U);
  }
}

}  // namespace tacit
