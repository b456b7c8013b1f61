#include "privacy/score_blend.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

double score_deviation(const SideScores& scores) {
  const auto count = static_cast<double>(scores[0].size() + scores[1].size());
  double mean = 0;
  double variance = 0;
  for (const std::vector<float>& side : scores) {
    for (const float score : side) mean += score / count;
  }
  for (const std::vector<float>& side : scores) {
    for (const float score : side) variance += (score - mean) * (score - mean) / count;
  }
  return std::sqrt(variance);
}

}  // namespace

ScoreBlend::ScoreBlend(const RivalScores& known) {
  std::vector<double> areas;
  for (const SideScores& rival : known) {
    areas.push_back(plain_auc(rival));
    const double deviation = score_deviation(rival);
    weights_.push_back(deviation > 1e-6 ? 1 / deviation : 0);
  }
  const auto best = std::max_element(areas.begin(), areas.end());
  if (*best > plain_auc(apply(known))) sole_rival_ = best - areas.begin();
}

SideScores ScoreBlend::apply(const RivalScores& rivals) const {
  if (sole_rival_) return rivals[*sole_rival_];
  SideScores sums;
  for (const int side : {0, 1}) {
    for (std::size_t i = 0; i < rivals[0][side].size(); ++i) {
      double sum = 0;
      for (std::size_t rival = 0; rival < rivals.size(); ++rival)
        sum += weights_[rival] * rivals[rival][side][i];
      sums[side].push_back(static_cast<float>(sum));
    }
  }
  return sums;
}

}  // namespace tacit
