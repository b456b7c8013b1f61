// What a control or an offline study asks of a user's trainer. The policy is the user's code, so
// the Python package scores it too, in the process that trained it.
#pragma once

#include <functional>
#include <vector>

#include "host/base/json.h"

namespace tacit {

struct ScoredJobs {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  // Each has `seed`, `epsilon`, `delta`, `arguments` and `episodes`. Its `world` is null, or has
  // the `env`, `settings` and `encoding` to load, and the study's own copy as `described`.
  Json jobs = Json::array();

  // The rest is for an offline study. `log` has the columns, the layout and the names.
  Json log = {};
  std::vector<double> cells = {};  // Those of a FeatureLog, with each user's rows together.
  std::vector<std::uint32_t> rows_of_users = {};
  std::vector<std::vector<std::uint32_t>> learners = {};  // For each job, the users that it gets.
  std::vector<std::uint32_t> scorers = {};                // The users who score a bandit's policy.
};

struct TrainerScore {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  // Always `status`, and a `checksum` of what the policy did. Perhaps also `return`, `measures`,
  // `steps`, a `curve` of pairs of steps and a return, and the `cause` of a failure.
  Json fields;
};

}  // namespace tacit
