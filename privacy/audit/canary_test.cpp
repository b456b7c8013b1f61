#include "privacy/audit/canary_test.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "privacy/gaussian.h"

namespace tacit {
namespace {

// The distance between the two sides that the claim allows, in deviations; 0 if there is none.
double claimed_distance(const Claim& claim) {
  try {
    return std::isinf(claim.epsilon) ? 0 : 1 / gaussian_sigma(claim.epsilon, claim.delta);
  } catch (const std::domain_error&) {
    return 0;
  }
}

// The threshold that shows most of normal scores which lie `distance` apart. It is in deviations
// above the mean without the canary.
double best_tail(double distance, int trials, double delta) {
  const auto expected = [&](double deviations) {
    return ErrorCount{static_cast<int>(std::lround(trials * normal_share_above(deviations))),
                      trials};
  };
  double best = distance / 2;
  double most = 0;
  for (int step = 0; step <= 16; ++step) {
    const double tail = distance / 2 + 0.25 * step;
    const double bound = rough_epsilon_bound(expected(tail), expected(distance - tail), delta);
    if (bound <= most) continue;
    most = bound;
    best = tail;
  }
  return best;
}

// Halfway between the two different scores that come nearest to halving all of them.
double middle_threshold(const SideScores& pilot) {
  std::vector<double> all = pilot[0];
  all.insert(all.end(), pilot[1].begin(), pilot[1].end());
  std::ranges::sort(all);
  const std::size_t half = all.size() / 2;
  for (std::size_t offset = 0; offset < half; ++offset) {
    for (const std::size_t upper : {half - offset, half + offset}) {
      if (all[upper - 1] < all[upper]) return std::midpoint(all[upper - 1], all[upper]);
    }
  }
  return all.empty() ? 0 : all.front();
}

double normal_tail_threshold(const SideScores& pilot, const Claim& claim, int trials) {
  std::array<double, 2> means{};
  double variance = 0;
  const auto count = static_cast<double>(pilot[0].size() + pilot[1].size());
  for (const int side : {0, 1}) {
    for (const double score : pilot[side]) means[side] += score / std::ssize(pilot[side]);
    for (const double score : pilot[side]) variance += std::pow(score - means[side], 2) / count;
  }
  if (!(variance > 0)) return std::midpoint(means[0], means[1]);
  // A short pilot measures the spread well, and the distance only where it is far above the claim.
  const double deviation = std::sqrt(variance);
  const double distance =
      std::max(claimed_distance(claim), (means[1] - means[0]) / deviation - 2 / std::sqrt(count));
  return std::midpoint(means[0], means[1]) +
         deviation * (best_tail(distance, trials, claim.delta) - distance / 2);
}

}  // namespace

AuditBound bound_by_canary(const SideScores& scores, const Claim& claim, bool are_normal) {
  SideScores pilot;
  SideScores rest;
  for (const int side : {0, 1}) {
    const auto split = scores[side].begin() + std::ssize(scores[side]) / 5;
    std::copy_if(scores[side].begin(), split, std::back_inserter(pilot[side]),
                 [](double score) { return !std::isnan(score); });
    rest[side].assign(split, scores[side].end());
  }
  const double tail = are_normal
                          ? normal_tail_threshold(pilot, claim, static_cast<int>(rest[0].size()))
                          : AuditScores(pilot).best_threshold(claim.delta).threshold;
  const AuditScores scored(std::move(rest));
  AuditBound bound = scored.bound(middle_threshold(pilot), claim.delta);
  const auto [alarms, misses] = scored.errors(tail);
  bound.epsilon.lower = epsilon_bounds(alarms, misses, claim.delta).lower;
  return bound;
}

EpsilonBounds canary_reach(const Claim& claim, int trials) {
  const double distance = claimed_distance(claim);
  if (distance == 0) return {NAN, NAN};
  const auto at = [&](double tail) {
    return expected_bounds(distance, std::max(normal_share_above(tail), 1e-12), trials,
                           claim.delta);
  };
  return {at(best_tail(distance, trials, claim.delta)).lower, at(distance / 2).gaussian};
}

}  // namespace tacit
