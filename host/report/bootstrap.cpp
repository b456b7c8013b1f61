#include "host/report/bootstrap.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <utility>

namespace tacit {
namespace {

constexpr int kResamples = 1000;

// Every estimate takes the same draws, so the first of them are made once. The standard fixes this
// engine's numbers, though not those of its distributions.
class Draws {
 public:
  std::span<const std::uint32_t> take(std::size_t count) {
    const std::size_t first = std::exchange(next_, next_ + count);
    if (next_ <= kKept) return std::span(kept_.words).subspan(first, count);
    fresh_.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      fresh_[i] = first + i < kKept ? kept_.words[first + i] : static_cast<std::uint32_t>(rest_());
    return fresh_;
  }

 private:
  static constexpr std::size_t kKept = std::size_t{1} << 19U;

  struct Kept {
    std::mt19937 engine;
    std::vector<std::uint32_t> words = std::vector<std::uint32_t>(kKept);

    Kept() { std::generate(words.begin(), words.end(), std::ref(engine)); }
  };

  static const Kept& kept() {
    static const Kept once;
    return once;
  }

  const Kept& kept_ = kept();
  std::mt19937 rest_ = kept_.engine;
  std::size_t next_ = 0;
  std::vector<std::uint32_t> fresh_;
};

// Of sorted values, each taken counts[i] times. A value that straddles a quartile counts in part.
double average_of(const std::vector<double>& sorted, const std::vector<int>& counts,
                  Average average) {
  const auto total = static_cast<double>(sorted.size());
  if (average == Average::kMean && std::isfinite(sorted.front() + sorted.back())) {
    // The same sum as below, without a branch that cannot be predicted.
    return std::inner_product(counts.begin(), counts.end(), sorted.begin(), 0.0) / total;
  }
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

double average_of(std::vector<double> values, Average average) {
  std::sort(values.begin(), values.end());
  return values.empty() ? NAN : average_of(values, std::vector<int>(values.size(), 1), average);
}

Estimate bootstrap(Strata strata, Average average) {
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
  Draws draws;
  std::vector<double> averages(kResamples);
  for (double& resampled : averages) {
    std::fill(counts.begin(), counts.end(), 0);
    auto word = draws.take(sorted.size()).begin();
    for (const std::vector<std::size_t>& own : ranks) {
      for (std::size_t i = 0; i < own.size(); ++i) ++counts[own[(*word++ * own.size()) >> 32U]];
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
