// Pairs of neighbouring rewards that a policy is likely to tell apart.
#pragma once

#include "host/reward/world.h"

namespace tacit {

struct RewardPair {
  std::vector<double> first, second;  // In the form of the world's rewards.
  int state = 0;                      // Where the two prefer different actions.
  double offset = 0;                  // From the world's own reward to their midpoint, in L2.
};

// Each pair is `distance` apart and straddles a point near the world's reward at which two actions
// tie. The most promising comes first. Empty where no reward changes the optimal policy.
std::vector<RewardPair> find_reward_pairs(const World& world, double distance, std::size_t count);

}  // namespace tacit
