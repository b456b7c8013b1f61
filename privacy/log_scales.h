// The scales, bounds and names of a log with features, from noisy answers alone.
#pragma once

#include "privacy/user_queries.h"

namespace tacit {

// One number that a net takes or gives: (cell - centre) / scale, or whether the cell is a name.
struct ScaledInput {
  int column = 0;
  std::optional<std::uint32_t> name = {};
  double centre = 0, scale = 1;
  double users = 0;  // Who have the name; each is shared among a user's names.
  // These three are of a feature in a log that needs planning, and in the input's own units.
  double change = 1, first_mean = 0, first_spread = 0;
};

struct LogScales {
  double users = 1;
  double lost_share = 0;  // Of the users' rows; 0 unless it is clear.
  // In order of column: its number, if many users have one, and then its common names.
  std::vector<ScaledInput> features;
  // The common names, or for each number of a continuous action the middle of its range, and half.
  std::vector<ScaledInput> actions;
  ScaledInput reward;
  // Of the reward's distance from its centre: what keeps most of its sum, and where it is clipped.
  double reward_bound = 1, reward_reach = 1;
  double rows_per_user = 1, horizon = 1;
  bool may_end = false;
};

// Of the budget.
struct ScaleShares {
  double rows, actions, names, features, rewards, episodes;
};

// Throws UnusableLog.
LogScales measure_scales(const FeatureLog& log, UserQueries& queries, const ScaleShares& shares,
                         double name_delta);

}  // namespace tacit
