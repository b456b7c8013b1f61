#include "privacy/membership.h"

#include <algorithm>
#include <cmath>

#include "irl/vectors.h"
#include "privacy/confidence.h"
#include "privacy/gaussian.h"

namespace tacit {

double rank_sum_deviations(std::span<const double> first, std::span<const double> second) {
  std::vector<double> all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  std::ranges::sort(all);
  const auto count = static_cast<double>(all.size());
  // Ties share their ranks, and the mean rank is 0.
  const auto rank_of = [&](double value) {
    const auto [low, high] = std::equal_range(all.begin(), all.end(), value);
    return (static_cast<double>((low - all.begin()) + (high - all.begin())) - count) / 2;
  };
  double sum = 0;
  double squares = 0;
  for (const double value : first) sum += rank_of(value);
  for (const double value : all) squares += std::pow(rank_of(value), 2);
  const double variance =
      squares * static_cast<double>(first.size() * second.size()) / (count * (count - 1));
  return variance > 0 ? sum / std::sqrt(variance) : 0;
}

std::vector<double> beyond_expected(std::span<const double> signals,
                                    std::span<const double> expected) {
  const double mean_signal = series_mean(signals);
  const double mean_expected = series_mean(expected);
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    covariance += (signals[i] - mean_signal) * (expected[i] - mean_expected);
    variance += std::pow(expected[i] - mean_expected, 2);
  }
  const double slope = variance > 1e-18 ? covariance / variance : 0;
  std::vector<double> left;
  for (std::size_t i = 0; i < signals.size(); ++i)
    left.push_back(signals[i] - mean_signal - slope * (expected[i] - mean_expected));
  return left;
}

double members_found(std::span<const double> members, std::span<const double> others,
                     std::size_t accused) {
  if (accused >= others.size()) return 1;
  std::vector<double> sorted(others.begin(), others.end());
  const auto threshold = sorted.end() - 1 - static_cast<std::ptrdiff_t>(accused);
  std::ranges::nth_element(sorted, threshold);
  const auto found = std::ranges::count_if(members, [&](double own) { return own > *threshold; });
  return static_cast<double>(found) / static_cast<double>(members.size());
}

MembershipCeiling membership_ceiling(double epsilon, double delta, bool is_gaussian) {
  constexpr double kAccused = 0.01;
  if (is_gaussian) {
    const double separation = 1 / gaussian_sigma(epsilon, delta);
    return {normal_share_above(-separation / std::sqrt(2)),
            normal_share_above(-normal_quantile(kAccused) - separation)};
  }
  // The area under the two lines that bound every test (Kairouz et al. 2015).
  const double odds = std::exp(epsilon);
  return {1 - std::pow(1 - delta, 2) / (1 + odds),
          std::min(odds * kAccused + delta, 1 - (1 - delta - kAccused) / odds)};
}

}  // namespace tacit
