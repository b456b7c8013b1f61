#include "privacy/auc.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "privacy/confidence.h"

namespace tacit {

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

Samples window_means(const std::array<GroupScores, 2>& scores, int length) {
  Samples means;
  for (const int side : {0, 1}) {
    for (const EpisodeScores& group : scores[side]) {
      std::vector<float> own;
      for (const std::vector<float>& episode : group) {
        const auto size = length > 0 ? length : std::ssize(episode);
        for (auto first = episode.begin(); episode.end() - first >= size; first += size) {
          own.push_back(static_cast<float>(std::accumulate(first, first + size, 0.0) /
                                           static_cast<double>(size)));
        }
      }
      if (!own.empty()) means[side].push_back(std::move(own));
    }
  }
  return means;
}

// The variance is DeLong's, with episodes as the independent units (Obuchowski 1997): the windows
// of one episode are not independent.
Auc area_under_curve(const Samples& windows) {
  std::array<std::vector<float>, 2> sorted;
  for (const int side : {0, 1}) {
    for (const std::vector<float>& episode : windows[side]) {
      sorted[side].insert(sorted[side].end(), episode.begin(), episode.end());
    }
    std::sort(sorted[side].begin(), sorted[side].end());
  }
  double area = 0;
  double variance = 0;
  for (const int side : {0, 1}) {
    const std::vector<float>& others = sorted[1 - side];
    // Per episode, the sum over its windows of the share of the other side that each outscores.
    std::vector<double> sums;
    for (const std::vector<float>& episode : windows[side]) {
      double& sum = sums.emplace_back(0);
      for (const float score : episode) {
        const auto [low, high] = std::equal_range(others.begin(), others.end(), score);
        sum += static_cast<double>((low - others.begin()) + (high - others.begin()));
      }
      sum /= 2 * static_cast<double>(others.size());
    }
    const auto count = static_cast<double>(sorted[side].size());
    const auto episodes = static_cast<double>(sums.size());
    area = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double offset = (sums[i] - area * static_cast<double>(windows[side][i].size())) / count;
      variance += offset * offset * episodes / (episodes - 1);
    }
  }
  const int fewest = static_cast<int>(std::min(windows[0].size(), windows[1].size()));
  const double margin = student_quantile(fewest - 1) * std::sqrt(variance);
  // Where the two sides never overlap the variance is 0, and so few episodes still prove no more
  // than this.
  const double unseen = error_rate_bound({0, fewest});
  return {area,
          std::max(0.0, area - std::max(margin, unseen * area)),
          std::min(1.0, area + std::max(margin, unseen * (1 - area))),
          {sorted[0].size(), sorted[1].size()}};
}

}  // namespace tacit
