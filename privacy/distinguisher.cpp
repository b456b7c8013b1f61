#include "privacy/distinguisher.h"

#include <algorithm>
#include <cmath>

namespace tacit {

AuditScores::AuditScores(std::array<std::vector<double>, 2> scores) : sorted_(std::move(scores)) {
  for (const int side : {0, 1}) {
    runs_[side] = static_cast<int>(sorted_[side].size());
    std::erase_if(sorted_[side], [](double score) { return std::isnan(score); });
    std::sort(sorted_[side].begin(), sorted_[side].end());
  }
}

std::array<ErrorCount, 2> AuditScores::errors(double threshold) const {
  const auto above = [&](const std::vector<double>& own) {
    return static_cast<int>(own.end() - std::upper_bound(own.begin(), own.end(), threshold));
  };
  return {ErrorCount{runs_[0] - static_cast<int>(sorted_[0].size()) + above(sorted_[0]), runs_[0]},
          ErrorCount{runs_[1] - above(sorted_[1]), runs_[1]}};
}

// Tries points halfway between neighbouring scores: all of those at the ends, and fewer between.
ThresholdChoice AuditScores::best_threshold(double delta) const {
  std::vector<double> all = sorted_[0];
  all.insert(all.end(), sorted_[1].begin(), sorted_[1].end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  ThresholdChoice best;
  for (std::size_t i = 1; i < all.size(); i += 1 + std::min(i, all.size() - i) / 32) {
    const double threshold = (all[i - 1] + all[i]) / 2;
    const auto [first, second] = errors(threshold);
    const ThresholdChoice choice{
        threshold, {rough_epsilon_bound(first, second, delta), -first.errors - second.errors}};
    if (choice.merit > best.merit) best = choice;
  }
  return best;
}

AuditBound AuditScores::bound(double threshold, double delta) const {
  const std::array<ErrorCount, 2> scored = errors(threshold);
  return {scored, epsilon_bounds(scored[0], scored[1], delta),
          epsilon_bounds({0, runs_[0]}, {0, runs_[1]}, delta).lower};
}

}  // namespace tacit
