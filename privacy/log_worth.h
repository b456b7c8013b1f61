// What a released policy is worth, from users whom its training never saw.
#pragma once

#include <cmath>

#include "privacy/user_queries.h"

namespace tacit {

struct Worth {
  enum class Verdict { kUndecided, kBetter, kWorse };

  double logged_value = NAN;
  double value = NAN, low = NAN, high = NAN;  // With a 95% interval, or all NaN.
  Verdict verdict = Verdict::kUndecided;
  double reward_low = NAN, reward_high = NAN;  // Where rewards were clipped, if they were.
  std::string why_no_value = {};
};

// One row of a bandit log. Rewards are in units that put their clipped range at -1 to 1.
struct BanditRow {
  double weight;  // Those of a user sum to 1.
  double reward;
  double ratio;  // 1 over the propensity if the policy takes the logged action, and else 0.
  // What a model foresaw for the policy's action. Any guess leaves the estimate unbiased.
  double foreseen = 0;
};

using BanditRows = std::function<std::span<const BanditRow>(User)>;

// The doubly robust estimate (Dudík et al. 2011), as a mean over users of each one's mean over
// rows. With true propensities the ratios average 1, and `are_recorded` has that checked.
Worth bandit_worth(UserQueries& queries, double share, const BanditRows& rows_of, double centre,
                   double bound, bool are_recorded);

}  // namespace tacit
