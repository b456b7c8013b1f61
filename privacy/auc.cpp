#include "privacy/auc.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "privacy/confidence.h"

namespace tacit {
namespace {

// A unit's own AUC against the other side of its fold.
struct Placement {
  double area, weight;
};

std::vector<float> sorted_scores(const EpisodeScores& units) {
  std::vector<float> all;
  for (const std::vector<float>& unit : units) all.insert(all.end(), unit.begin(), unit.end());
  std::sort(all.begin(), all.end());
  return all;
}

// Ties count as half.
double share_outscored(const std::vector<float>& sorted, float score) {
  const auto [low, high] = std::equal_range(sorted.begin(), sorted.end(), score);
  return static_cast<double>((low - sorted.begin()) + (high - sorted.begin())) /
         (2 * static_cast<double>(sorted.size()));
}

}  // namespace

std::vector<int> round_lengths(int longest) {
  std::vector<int> lengths;
  for (std::int64_t decade = 1; decade < longest; decade *= 10) {
    for (const int digit : {1, 2, 5}) {
      if (digit * decade < longest) lengths.push_back(static_cast<int>(digit * decade));
    }
  }
  lengths.push_back(longest);
  return lengths;
}

double plain_auc(SideScores scores) {
  std::sort(scores[0].begin(), scores[0].end());
  double sum = 0;
  for (const float score : scores[1]) sum += share_outscored(scores[0], score);
  return sum / static_cast<double>(scores[1].size());
}

Auc area_under_curve(const Samples& windows) { return cross_validated_auc({&windows, 1}, 1); }

// The variance is DeLong's, with units in place of windows (Obuchowski 1997): the windows of one
// unit are not independent.
Auc cross_validated_auc(std::span<const Samples> folds, int trials_per_unit) {
  std::array<std::vector<Placement>, 2> units;
  std::array<std::size_t, 2> windows{};
  for (const Samples& fold : folds) {
    const SideScores sorted = {sorted_scores(fold[0]), sorted_scores(fold[1])};
    const auto both = static_cast<double>(sorted[0].size() + sorted[1].size());
    for (const int side : {0, 1}) {
      windows[side] += sorted[side].size();
      for (const std::vector<float>& unit : fold[side]) {
        const auto count = static_cast<double>(unit.size());
        double share = 0;
        for (const float score : unit) share += share_outscored(sorted[1 - side], score);
        units[side].push_back({side == 1 ? share / count : 1 - share / count,
                               count * both / static_cast<double>(sorted[side].size())});
      }
    }
  }
  double area = 0;
  double total = 0;
  for (const Placement& unit : units[1]) {
    area += unit.weight * unit.area;
    total += unit.weight;
  }
  area /= total;
  double variance = 0;
  for (const std::vector<Placement>& side : units) {
    const auto count = static_cast<double>(side.size());
    for (const Placement& unit : side)
      variance += std::pow(unit.weight * (unit.area - area) / total, 2) * count / (count - 1);
  }
  // An accidental likeness of two folds counts twice, as each teaches the other's classifier.
  if (folds.size() > 1) variance *= 2;
  const std::size_t fewest = std::min(units[0].size(), units[1].size());
  const double margin = student_quantile(static_cast<int>(fewest) - 1) * std::sqrt(variance);
  // Where the two sides never overlap the variance is 0, and so few trials still prove no more
  // than this.
  const double unseen = error_rate_bound(
      {0, static_cast<int>(std::min({fewest * trials_per_unit, windows[0], windows[1]}))});
  return {area, std::max(0.0, area - std::max(margin, unseen * area)),
          std::min(1.0, area + std::max(margin, unseen * (1 - area))), windows};
}

}  // namespace tacit
