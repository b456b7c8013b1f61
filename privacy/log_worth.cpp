#include "privacy/log_worth.h"

#include <algorithm>
#include <array>

namespace tacit {
namespace {

struct NoisyMean {
  double value, error;
  double noise;  // The part of the error that the sum's own noise makes.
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
  const auto own_mean = [&](User user, Term term, double reach) {
    double mean = 0;
    for (const BanditRow& row : rows_of(user)) mean += row.weight * term_of(term, row);
    return std::clamp(mean / reach, -1.0, 1.0);
  };
  // What the draw of users and the noise of their count add to the variance of a mean. `squares` is
  // the sum of the users' squares, or more.
  const auto variance_by_users = [&](double mean, double squares) {
    return (std::max(squares - users * mean * mean, 0.0) + std::pow(mean * count.sigma, 2)) /
           (users * users);
  };
  // A square weighs half as much as its term, since only the interval's width rests on it.
  const auto mean_of = [&](Term term, double part, double reach) {
    const NoisySums sums =
        queries.sums(part * share, 2, std::sqrt(1.25), [&](User user, std::span<double> own) {
          own[0] = own_mean(user, term, reach);
          own[1] = own[0] * own[0] / 2;
        });
    const double mean = reach * sums[0] / users;
    const double noise = reach * sums.sigma / users;
    const double squares = 2 * reach * reach * (std::max(sums[1], 0.0) + sums.sigma);
    return NoisyMean{mean, std::sqrt(noise * noise + variance_by_users(mean, squares)), noise};
  };
  const double most_unmatched = std::max(cap - 1, 1.0);
  const double most_gain = most_unmatched * (1 + kMostForeseen);
  const NoisyMean logged = mean_of(kLogged, 0.22, 1);
  const NoisyMean gain = mean_of(kGain, 0.51, most_gain);
  const NoisyMean unmatched = mean_of(kUnmatched, 0.07, most_unmatched);
  // The value is the sum of two means above, so it agrees with the verdict.
  const NoisySums squares = queries.sums(0.07 * share, 1, 1, [&](User user, std::span<double> own) {
    own[0] = std::pow(own_mean(user, kValue, 1 + most_gain), 2);
  });
  NoisyMean value{logged.value + gain.value, 0, std::hypot(logged.noise, gain.noise)};
  const double most_squares =
      std::pow(1 + most_gain, 2) * (std::max(squares[0], 0.0) + squares.sigma);
  value.error = std::sqrt(std::pow(value.noise, 2) + variance_by_users(value.value, most_squares));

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
