#include "irl/rank_test.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

// Scores are of the order of 1 for each state, and the solver leaves errors well below this.
constexpr double kTiedScores = 1e-6;

// For each row, how many rows score at least as high.
std::vector<int> ranks_on(const ScoreTable& table, std::size_t score) {
  std::vector<double> sorted;
  for (const std::vector<double>& row : table) sorted.push_back(row[score]);
  std::sort(sorted.begin(), sorted.end());
  std::vector<int> ranks;
  for (const std::vector<double>& row : table) {
    ranks.push_back(static_cast<int>(
        sorted.end() - std::lower_bound(sorted.begin(), sorted.end(), row[score] - kTiedScores)));
  }
  return ranks;
}

}  // namespace

TruthRank rank_truth(const ScoreTable& table) {
  std::vector<int> best = ranks_on(table, 0);
  for (std::size_t score = 1; score < table.front().size(); ++score) {
    const std::vector<int> ranks = ranks_on(table, score);
    for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], ranks[i]);
  }
  const auto rank =
      std::count_if(best.begin(), best.end(), [&](int other) { return other <= best.front(); });
  return {static_cast<int>(rank), static_cast<double>(rank) / static_cast<double>(table.size())};
}

void add_standardised(ScoreTable& total, const ScoreTable& table) {
  const auto count = static_cast<double>(table.size());
  for (std::size_t score = 0; score < total.front().size(); ++score) {
    double mean = 0;
    double variance = 0;
    for (const std::vector<double>& row : table) mean += row[score] / count;
    for (const std::vector<double>& row : table) variance += std::pow(row[score] - mean, 2) / count;
    if (std::sqrt(variance) <= kTiedScores) continue;
    for (std::size_t i = 0; i < table.size(); ++i)
      total[i][score] += (table[i][score] - mean) / std::sqrt(variance);
  }
}

}  // namespace tacit
