// Plans on the released cells of a log. They are private already, so all of this is free.
#pragma once

#include "host/input/mdp_builder.h"
#include "privacy/user_histogram.h"

namespace tacit {

struct CautiousRules {
  double reward_step, discount, threshold;
  // Without that, a state that has no cell is taken for an ending.
  bool marks_endings;
};

struct LoggedPolicy {
  Names names;  // The states and actions of the cells, in order of name.
  Policy policy = {};
};

// It takes only actions that have a cell. What the threshold hid of each is taken to be as bad as
// anything that was released, so an action that few users took must be clearly better to be chosen.
LoggedPolicy cautious_policy(const std::vector<ReleasedCell>& cells, const CautiousRules& rules);

}  // namespace tacit
