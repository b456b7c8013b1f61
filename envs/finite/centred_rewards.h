// A large constant in the reward hides the rest from a learner with a net.
#pragma once

#include <optional>

#include "envs/finite/mdp_tables.h"

namespace tacit {

struct CentredRewards {
  PackedMdp packed;            // Without the constant.
  std::vector<double> worths;  // Per state, what the constant adds to every Q-value.
};

// Nothing unless the mean reward is over three deviations, and no choice changes how long an
// episode lasts. Otherwise the constant is the price of an ending.
std::optional<CentredRewards> centred_rewards(const Mdp& mdp);

}  // namespace tacit
