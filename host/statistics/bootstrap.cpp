#include "host/statistics/bootstrap.h"

#include <algorithm>
#include <random>

namespace tacit {
namespace {

constexpr int kResamples = 1000;

// Of sorted values, each taken counts[i] times. A value that straddles a quartile counts in part.
double average_of(const std::vector<double>& sorted, const std::vector<int>& counts,
                  Average average) {
  const auto total = static_cast<double>(sorted.size());
  const double cut = average == Average::kMean ? 0 : total / 4;
  double sum = 0;
  double below = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double weight = std::min(below + counts[i], total - cut) - std::max(below, cut);
    if (weight > 0) sum += weight * sorted[i];
    below += counts[i];
  }
  return sum / (total - 2 * cut);
}

}  // namespace

Estimate bootstrap(std::vector<std::vector<double>> strata, Average average) {
  std::vector<double> sorted;
  std::size_t largest = 0;
  for (const std::vector<double>& stratum : strata) {
    sorted.insert(sorted.end(), stratum.begin(), stratum.end());
    largest = std::max(largest, stratum.size());
  }
  if (sorted.empty()) return {};
  if (largest == 1) strata = {sorted};
  std::sort(sorted.begin(), sorted.end());
  std::vector<int> counts(sorted.size(), 1);
  const double value = average_of(sorted, counts, average);
  if (sorted.size() == 1) return {value};
  if (sorted.front() == sorted.back()) return {value, value, value};

  std::vector<std::vector<std::size_t>> ranks;
  for (const std::vector<double>& stratum : strata) {
    std::vector<std::size_t>& own = ranks.emplace_back();
    for (const double member : stratum) {
      own.push_back(std::lower_bound(sorted.begin(), sorted.end(), member) - sorted.begin());
    }
  }
  // The standard fixes this engine's numbers, though not those of its distributions.
  std::mt19937 random;
  std::vector<double> averages(kResamples);
  for (double& resampled : averages) {
    std::fill(counts.begin(), counts.end(), 0);
    for (const std::vector<std::size_t>& own : ranks) {
      for (std::size_t i = 0; i < own.size(); ++i) ++counts[own[(random() * own.size()) >> 32U]];
    }
    resampled = average_of(sorted, counts, average);
  }
  if (std::any_of(averages.begin(), averages.end(), [](double one) { return std::isnan(one); })) {
    return {value};
  }
  std::sort(averages.begin(), averages.end());
  return {value, averages[kResamples / 40 - 1], averages[kResamples - kResamples / 40]};
}

}  // namespace tacit
