#include "privacy/log_judge.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace tacit {

// A row's reward is in the units of BanditRow.
template <class Body>
void LogJudge::each_row(User user, int role, Body body) {
  const Matrix batch = nets_.fetch(user, secrets_);
  const Matrix outputs = nets_.run(role, batch);
  for (int column = 0; column < batch.columns; ++column) {
    batch_ = {batch.at(0, column), 1, batch.stride};
    Row row{*batch_.at(shape_.weight()), -1,
            *batch_.at(shape_.reward()) / nets_.inputs()[shape_.reward()].limit,
            *batch_.at(shape_.propensity())};
    if (row.weight == 0) break;
    for (int i = 0; i < shape_.actions && !shape_.is_continuous; ++i) {
      if (*batch_.at(shape_.features + i) != 0) row.action = i;
    }
    if (!log_.layout.has_propensity && row.action >= 0 && !action_shares_.empty())
      row.propensity = action_shares_[row.action];
    body(row, Matrix{outputs.at(0, column), 1, outputs.stride});
  }
}

// A noisy net blurs the edges of a rule, so the rows of which it is sure tell the most.
void LogJudge::require_exploration(UserQueries& queries, double share) {
  constexpr double kSure = 0.95, kFarFromHabit = 0.35;
  enum { kUsers, kMissed, kSureRows, kSureMissed, kCells };
  // A user with many rows can show a small share of them without more noise.
  const double gain = std::min(scales_.rows_per_user, 8.0);
  const auto fill = [&](User user, std::span<double> own) {
    each_row(user, kHabit, [&](const Row& row, const Matrix& outputs) {
      double missed = 1 - row.propensity;
      bool is_sure = true;
      if (shape_.is_continuous) {
        missed = 0;
        for (int i = 0; i < shape_.actions; ++i) {
          const float habit = clamp_magnitude(*outputs.at(i), 1);
          if (std::abs(habit - *batch_.at(shape_.features + i)) > kFarFromHabit) missed = 1;
        }
      } else if (!log_.layout.has_propensity) {
        const int habit = Categorical<float>::best(outputs, shape_.actions, 0).action;
        missed = habit == row.action ? 0 : 1;
        is_sure =
            Categorical<float>(outputs, shape_.actions, 0).log_chance(habit) > std::log(kSure);
      }
      own[kUsers] += row.weight / 2;
      own[kMissed] += row.weight * missed / 2;
      own[kSureRows] += is_sure ? row.weight / 2 : 0;
      own[kSureMissed] += is_sure ? gain * row.weight * missed : 0;
    });
    own[kSureMissed] = std::min(own[kSureMissed], 1.0);
  };
  const NoisySums sums = queries.sums(share, kCells, std::sqrt(1.75), fill);
  const double least = shape_.is_continuous ? 0.04 : 0.015;
  if (sums[kMissed] < 0.15 * sums[kUsers] && sums[kSureRows] > 0.4 * sums[kUsers] &&
      sums[kSureMissed] / gain < least * 2 * sums[kSureRows]) {
    throw UnusableLog(
        "the log explores too little to learn from: its features all but decide its actions, so it "
        "cannot show what another action would do. Log a policy that sometimes acts at random");
  }
}

int LogJudge::action_of(const BanditPolicy& policy, const Matrix& outputs) const {
  if (policy.constant) return *policy.constant;
  int best = 0;
  for (int i = 1; i < shape_.actions; ++i) {
    if (*outputs.at(i) - policy.handicaps[i] > *outputs.at(best) - policy.handicaps[best]) best = i;
  }
  return best;
}

void LogJudge::count_actions(UserQueries& queries, double share) {
  const NoisySums sums = queries.sums(share, shape_.actions + 1, 1, [&](User user, auto own) {
    each_row(user, kHabit,
             [&](const Row& row, const Matrix& /*outputs*/) { own[row.action + 1] += row.weight; });
  });
  const double unnamed = sums[0] > 3 * sums.sigma ? sums[0] : 0;
  action_shares_.clear();
  for (int i = 0; i < shape_.actions; ++i)
    action_shares_.push_back(std::max(sums[i + 1], sums.sigma + 1));
  const double users = std::accumulate(action_shares_.begin(), action_shares_.end(), unnamed);
  for (double& own : action_shares_) own /= users;
}

// The noise on an action's weights is the same for all, and a rare action has few rows to undo it.
BanditPolicy LogJudge::choose(UserQueries& queries, double share, double unit_sigma) {
  count_actions(queries, 0.1 * share);
  const double limit = nets_.inputs()[shape_.reward()].limit;
  BanditPolicy policy;
  for (const double own : action_shares_) {
    const double users = own * scales_.users;
    policy.handicaps.push_back(static_cast<float>(
        std::sqrt(shape_.features + 1) * (unit_sigma * limit / users + 1 / std::sqrt(users))));
  }
  const auto sizes = queries.octaves(0.05 * share, 1, [&](User user, auto size) {
    each_row(user, kHabit, [&](const Row& row, const Matrix& /*outputs*/) {
      if (row.action >= 0) size[0] = std::max(size[0], std::pow(row.propensity, -2));
    });
  });
  const double cap = std::sqrt(sizes[0].covering(0.9).value_or(1));
  // Doubly robust values of each constant action, and last of the net. Only their differences
  // count.
  const int count = shape_.actions;
  const auto fill = [&](User user, std::span<double> own) {
    each_row(user, kOutcome, [&](const Row& row, const Matrix& outputs) {
      const int chosen = action_of(policy, outputs);
      for (int i = 0; i < count; ++i)
        own[i] += row.weight * (*outputs.at(i) - *outputs.at(chosen)) / limit;
      if (row.action < 0) return;
      const double correction = row.weight * std::min(1 / row.propensity, cap) *
                                (row.reward - *outputs.at(row.action) / limit);
      own[row.action] += correction;
      if (row.action == chosen) own[count] += correction;
    });
  };
  const double norm = 1.4 * cap * scales_.reward_bound / scales_.reward_reach;
  NoisySums values = queries.sums(0.85 * share, count + 1, norm, fill);
  const double least = std::ranges::min(policy.handicaps);
  for (int i = 0; i < count; ++i)
    values.values[i] -= (policy.handicaps[i] - least) / limit * scales_.users;
  const auto best = std::ranges::max_element(values.values) - values.values.begin();
  if (best < count) policy.constant = static_cast<int>(best);
  return policy;
}

// The covariance of the habit net's probabilities with the actions that were taken.
bool LogJudge::actions_follow_features(UserQueries& queries, double share) {
  enum { kAgreement, kSquares, kCells };
  const int count = shape_.actions;
  const auto fill = [&](User user, std::span<double> own) {
    each_row(user, kHabit, [&](const Row& row, const Matrix& outputs) {
      const Categorical<float> habit(outputs, count, 0);
      for (int i = 0; i < count; ++i) {
        const double chance = std::exp(habit.log_chance(i)) - action_shares_[i];
        own[kAgreement] += row.weight * chance * ((i == row.action ? 1 : 0) - action_shares_[i]);
      }
    });
    own[kAgreement] = std::clamp(4 * own[kAgreement], -1.0, 1.0);
    own[kSquares] = own[kAgreement] * own[kAgreement];
  };
  const NoisySums sums = queries.sums(share, kCells, std::sqrt(2), fill);
  return sums[kAgreement] >
         2.5 * std::sqrt(sums.sigma * sums.sigma + std::max(sums[kSquares], 0.0));
}

Worth LogJudge::evaluate(UserQueries& queries, double share, const BanditPolicy& policy) {
  const bool are_recorded = log_.layout.has_propensity;
  if (!are_recorded) {
    count_actions(queries, 0.06 * share);
    const bool follow = actions_follow_features(queries, 0.1 * share);
    share *= 0.84;
    if (follow) {
      return {.logged_value = logged_value(queries, share),
              .why_no_value =
                  "the logged actions follow the features, and the log has no column "
                  "propensity to say how"};
    }
  }
  const double limit = nets_.inputs()[shape_.reward()].limit;
  std::unordered_map<User, std::vector<BanditRow>> rows;
  for (const User user : queries.users()) {
    std::vector<BanditRow>& own = rows[user];
    each_row(user, kOutcome, [&](const Row& row, const Matrix& outputs) {
      const int chosen = action_of(policy, outputs);
      own.push_back({row.weight, row.reward, chosen == row.action ? 1 / row.propensity : 0,
                     *outputs.at(chosen) / limit});
    });
  }
  return bandit_worth(
      queries, share, [&](User user) { return std::span<const BanditRow>(rows.at(user)); },
      scales_.reward.centre, scales_.reward_reach, are_recorded);
}

// A bandit's rewards are taken from their centre, which may lie far from zero.
double LogJudge::logged_value(UserQueries& queries, double share) const {
  const double centre = shape_.is_sequential ? 0 : scales_.reward.centre;
  return centre + queries.mean(share, [&](User user) -> std::optional<double> {
    const UserFacts& facts = log_.users[user];
    if (facts.rows == 0) return {};
    double total = 0;
    for (const std::uint32_t row : log_.rows_of(user)) total += log_.row(row)[log_.layout.reward()];
    return total / (shape_.is_sequential ? std::max(facts.episodes, 1U) : facts.rows) - centre;
  });
}

}  // namespace tacit
