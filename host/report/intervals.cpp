#include "host/report/intervals.h"

#include <algorithm>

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
  return {value, value - margin, value + margin, freedom};
}

}  // namespace tacit
