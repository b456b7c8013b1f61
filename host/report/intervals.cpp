#include "host/report/intervals.h"

#include <algorithm>

#include <boost/math/distributions/chi_squared.hpp>

#include "privacy/confidence.h"

namespace tacit {
namespace {

// A value that straddles a quartile counts in part.
double average_of_sorted(const std::vector<double>& sorted, Average average) {
  const auto total = static_cast<double>(sorted.size());
  const double cut = average == Average::kMean ? 0 : total / 4;
  double sum = 0;
  double below = 0;
  for (const double value : sorted) {
    const double weight = std::min(below + 1, total - cut) - std::max(below, cut);
    if (weight > 0) sum += weight * value;
    below += 1;
  }
  return sum / (total - 2 * cut);
}

// The variance of the sum of a stratum's values, each of which is first held between two limits.
double variance_of_sum(const std::vector<Replicate>& stratum, double least, double most) {
  double mean = 0;
  double runs = 0;
  for (const Replicate& replicate : stratum) {
    for (const double value : replicate) mean += (std::clamp(value, least, most) - mean) / ++runs;
  }
  double squares = 0;
  for (const Replicate& replicate : stratum) {
    double excess = 0;
    for (const double value : replicate) excess += std::clamp(value, least, most) - mean;
    squares += excess * excess;
  }
  const auto count = static_cast<double>(stratum.size());
  return squares * count / (count - 1);
}

// For the mean of a log-normal, by the closed form of Zou and Donner (2008). It combines the exact
// limits of the logarithms' mean and of their variance, as the generalised pivot does.
std::pair<double, double> log_normal_limits(const std::vector<double>& logarithms) {
  const auto count = static_cast<double>(logarithms.size());
  const double mean = average_of(logarithms, Average::kMean);
  double variance = 0;
  for (const double value : logarithms) variance += (value - mean) * (value - mean) / (count - 1);
  const auto margin = [&](double level) {
    const double ratio = (count - 1) / quantile(boost::math::chi_squared(count - 1), level);
    return std::hypot(normal_quantile(0.975) * std::sqrt(variance / count),
                      variance / 2 * (ratio - 1));
  };
  const double centre = mean + variance / 2;
  return {std::exp(centre - margin(0.975)), std::exp(centre + margin(0.025))};
}

}  // namespace

double average_of(std::vector<double> values, Average average) {
  std::sort(values.begin(), values.end());
  return values.empty() ? NAN : average_of_sorted(values, average);
}

// The degrees of freedom are Welch and Satterthwaite's. The interquartile mean has Yuen's interval,
// from the values when they are held between the quartiles.
Estimate estimate_of(const Strata& strata, Average average) {
  std::vector<double> sorted;
  std::size_t replicates = 0;
  for (const std::vector<Replicate>& stratum : strata) {
    for (const Replicate& own : stratum) sorted.insert(sorted.end(), own.begin(), own.end());
    replicates += stratum.size();
  }
  if (sorted.empty()) return {};
  if (replicates == strata.size() && replicates > 1) {
    Strata pooled(1);
    for (const std::vector<Replicate>& stratum : strata) pooled[0].push_back(stratum[0]);
    return estimate_of(pooled, average);
  }
  std::sort(sorted.begin(), sorted.end());
  const double value = average_of_sorted(sorted, average);
  const bool is_mean = average == Average::kMean;
  const std::size_t cut = is_mean ? 0 : sorted.size() / 4;

  double variance = 0;
  double uncertainty = 0;  // Of that variance.
  double measured = 0;     // The replicates in strata that have more than one.
  for (const std::vector<Replicate>& stratum : strata) {
    if (stratum.size() < 2) continue;
    const double own = variance_of_sum(stratum, sorted[cut], sorted[sorted.size() - 1 - cut]);
    variance += own;
    uncertainty += own * own / static_cast<double>(stratum.size() - 1);
    measured += static_cast<double>(stratum.size());
  }
  if (!(uncertainty > 0 && std::isfinite(uncertainty))) return {value};
  double freedom = variance * variance / uncertainty;
  if (!is_mean) {
    variance *= 4 * freedom / std::max(freedom - 1, 1.0);
    freedom = std::max(1.0, (freedom - 1) / 2);
  }
  const double error = std::sqrt(variance * static_cast<double>(replicates) / measured) /
                       static_cast<double>(sorted.size());
  const double margin = student_quantile(freedom) * error;
  return {value, value - margin, value + margin};
}

// Student's interval on a logarithmic scale holds for any shape once there are many seeds, and the
// log-normal's holds for few. So the interval spans both.
Estimate long_tailed_estimate_of(const Strata& strata, Average average) {
  constexpr std::size_t kManySeeds = 100;
  constexpr double kMostTelling = 1e4;  // An upper end beyond this many times the value is none.
  Estimate estimate = estimate_of(strata, average);
  if (strata.size() != 1 || average != Average::kMean || !(estimate.value > 0) ||
      std::isnan(estimate.low))
    return estimate;
  const double factor = std::exp(estimate.high / estimate.value - 1);
  estimate.low = estimate.value / factor;
  estimate.high = estimate.value * factor;
  std::vector<double> logarithms;
  for (const Replicate& replicate : strata[0]) {
    if (const double value = average_of(replicate, average); value > 0)
      logarithms.push_back(std::log(value));
  }
  if (logarithms.size() > 1 && logarithms.size() < kManySeeds) {
    const double share =
        static_cast<double>(logarithms.size()) / static_cast<double>(strata[0].size());
    const auto [low, high] = log_normal_limits(logarithms);
    estimate.low = std::min(estimate.low, share * low);
    estimate.high = std::max(estimate.high, share * high);
  }
  if (estimate.high > kMostTelling * estimate.value) estimate.high = HUGE_VAL;
  return estimate;
}

}  // namespace tacit
