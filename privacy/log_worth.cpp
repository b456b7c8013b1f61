#include "privacy/log_worth.h"

#include <algorithm>
#include <array>

namespace tacit {
namespace {

struct NoisyMean {
  double value, error;
};

}  // namespace

Worth bandit_worth(UserQueries& queries, double share, const BanditRows& rows_of, double centre,
                   double bound, bool are_recorded) {
  constexpr double kDeviations = 2;
  constexpr double kMostForeseen = 0.25;
  // The fourth powers of the ratios make quarter octaves.
  const auto powers = queries.octaves(0.1 * share, 1, [&](User user, std::span<double> size) {
    for (const BanditRow& row : rows_of(user)) size[0] = std::max(size[0], std::pow(row.ratio, 4));
  });
  const double cap = std::pow(std::max(powers[0].largest().value_or(1), 1.0), 0.25);

  enum Term { kLogged, kValue, kGain, kUnmatched };
  const auto term_of = [&](Term term, const BanditRow& row) {
    const double ratio = std::min(row.ratio, cap);
    const double foreseen = std::clamp(row.foreseen, -kMostForeseen, kMostForeseen);
    const double gain = (ratio - 1) * (row.reward - foreseen);
    return std::array{row.reward, row.reward + gain, gain, 1 - ratio}.at(term);
  };
  const NoisySums count = queries.sums(0.03 * share, 1, 1, [&](User user, std::span<double> own) {
    own[0] = rows_of(user).empty() ? 0 : 1;
  });
  const double users = std::max(count[0], count.sigma + 1);
  // A square weighs half as much as its term, since only the interval's width rests on it.
  const auto mean_of = [&](Term term, double part, double reach) {
    const NoisySums sums =
        queries.sums(part * share, 2, std::sqrt(1.25), [&](User user, std::span<double> own) {
          for (const BanditRow& row : rows_of(user)) own[0] += row.weight * term_of(term, row);
          own[0] = std::clamp(own[0] / reach, -1.0, 1.0);
          own[1] = own[0] * own[0] / 2;
        });
    const double mean = sums[0] / users;
    const double variance =
        std::max(2 * (std::max(sums[1], 0.0) + sums.sigma) - users * mean * mean, 0.0) +
        std::pow(sums.sigma, 2) + std::pow(mean * count.sigma, 2);
    return NoisyMean{reach * mean, reach * std::sqrt(variance) / users};
  };
  const NoisyMean logged = mean_of(kLogged, 0.1, 1);
  const double most_unmatched = std::max(cap - 1, 1.0);
  const NoisyMean value = mean_of(kValue, 0.4, 1 + most_unmatched * (1 + kMostForeseen));
  const NoisyMean gain = mean_of(kGain, 0.3, most_unmatched * (1 + kMostForeseen));
  const NoisyMean unmatched = mean_of(kUnmatched, 0.07, most_unmatched);

  Worth worth{centre + bound * logged.value};
  if (are_recorded && unmatched.value < -0.05 - 4 * unmatched.error) {
    worth.why_no_value = "the propensities are smaller than the logged actions show";
    return worth;
  }
  // Where the log seldom or never takes the policy's action, the reward may be anything in range.
  const double unseen = unmatched.value > 3 * unmatched.error ? unmatched.value : 0;
  const auto margin = [&](const NoisyMean& mean) {
    return kDeviations * mean.error + 1.5 * unseen;
  };
  worth.value = centre + bound * value.value;
  worth.low = worth.value - bound * margin(value);
  worth.high = worth.value + bound * margin(value);
  if (std::abs(gain.value) > margin(gain))
    worth.verdict = gain.value > 0 ? Worth::Verdict::kBetter : Worth::Verdict::kWorse;
  worth.reward_low = centre - bound;
  worth.reward_high = centre + bound;
  return worth;
}

}  // namespace tacit
