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
double middle_threshold(const CanarySides& pilot) {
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

struct SideMoments {
  std::array<double, 2> means{};
  double deviation = 0;  // The larger of the two sides'.

  explicit SideMoments(const CanarySides& scores) {
    for (const int side : {0, 1}) {
      const auto count = static_cast<double>(scores[side].size());
      double variance = 0;
      for (const double score : scores[side]) means[side] += score / count;
      for (const double score : scores[side])
        variance += std::pow(score - means[side], 2) / std::max(count - 1, 1.0);
      deviation = std::max(deviation, std::sqrt(variance));
    }
  }

  double middle() const { return std::midpoint(means[0], means[1]); }
  double distance() const { return (means[1] - means[0]) / deviation; }
};

double normal_tail_threshold(const CanarySides& pilot, const Claim& claim, int trials) {
  const SideMoments moments(pilot);
  if (!(moments.deviation > 0)) return moments.middle();
  // A short pilot measures the spread well, and the distance only where it is far above the claim.
  const double distance = std::max(claimed_distance(claim),
                                   moments.distance() - 2 * std::sqrt(2.0 / std::ssize(pilot[0])));
  return moments.middle() +
         moments.deviation * (best_tail(distance, trials, claim.delta) - distance / 2);
}

// The Gaussian bound from a measured distance between normal scores, whose standard error is
// the usual one of a standardised difference. It fails about once in a hundred, so that several
// canaries together stay within 5%. It claims no distance beyond the tails that the trials reach.
double epsilon_of_distance(double distance, int trials, double delta) {
  constexpr double kWidening = 1.19;  // From the 97.5% point to about the 99% point.
  const double seen = std::min(distance, -2 * normal_quantile(0.5 / trials));
  const double error = std::sqrt((2 + seen * seen / 4) / trials);
  const double least = seen - kWidening * student_quantile(2.0 * trials - 2) * error;
  return least > 0 ? gaussian_epsilon(1 / least, delta) : 0;
}

}  // namespace

AuditBound bound_by_canary(const CanarySides& scores, const Claim& claim, ScoreShape shape) {
  CanarySides pilot;
  CanarySides rest;
  for (const int side : {0, 1}) {
    const auto split = scores[side].begin() + std::ssize(scores[side]) / 5;
    std::copy_if(scores[side].begin(), split, std::back_inserter(pilot[side]),
                 [](double score) { return !std::isnan(score); });
    rest[side].assign(split, scores[side].end());
  }
  const auto trials = static_cast<int>(std::min(rest[0].size(), rest[1].size()));
  const double distance = SideMoments(rest).distance();
  // A leak that the pilot itself shows needs no guess at the shape of the tail.
  const ThresholdChoice seen = AuditScores(pilot).best_threshold(claim.delta);
  const double tail = shape == ScoreShape::kUnknown || seen.merit.first > claim.epsilon
                          ? seen.threshold
                          : normal_tail_threshold(pilot, claim, trials);
  const AuditScores scored(std::move(rest));
  AuditBound bound = scored.bound(middle_threshold(pilot), claim.delta);
  const auto [alarms, misses] = scored.errors(tail);
  bound.epsilon.lower = epsilon_bounds(alarms, misses, claim.delta).lower;
  if (shape == ScoreShape::kLinear && !std::isnan(distance))
    bound.epsilon.gaussian = epsilon_of_distance(distance, trials, claim.delta);
  return bound;
}

EpsilonBounds canary_reach(const Claim& claim, int trials, ScoreShape shape) {
  const double distance = claimed_distance(claim);
  if (distance == 0) return {NAN, NAN};
  const auto at = [&](double tail) {
    return expected_bounds(distance, std::max(normal_share_above(tail), 1e-12), trials,
                           claim.delta);
  };
  return {at(best_tail(distance, trials, claim.delta)).lower,
          shape == ScoreShape::kLinear ? epsilon_of_distance(distance, trials, claim.delta)
                                       : at(distance / 2).gaussian};
}

}  // namespace tacit
