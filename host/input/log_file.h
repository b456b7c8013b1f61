// Users' logs, with a row per step, counted as they are read.
#pragma once

#include "privacy/user_histogram.h"
#include "tacit/release.h"

namespace tacit {

struct CountedLog {
  UserHistogram histogram = {};
  // These follow from the header alone.
  std::string user_column = "user";  // As it was typed.
  bool users_are_episodes = false;
  bool marks_endings = true;
};

// Both throw InputError.
CountedLog count_log(const std::string& file, const Renames& renames, double reward_step,
                     const Context& context);
CountedLog count_log(const std::vector<LoggedStep>& steps, double reward_step);

}  // namespace tacit
