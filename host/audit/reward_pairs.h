// Pairs of neighbouring rewards that a policy is likely to tell apart.
#pragma once

#include "host/reward/world.h"
#include "tacit/audit.h"

namespace tacit {

// Each pair is `distance` apart and straddles a point near the world's reward at which two actions
// tie. The most promising comes first. Empty where no reward changes the optimal policy.
std::vector<RewardPair> find_reward_pairs(const FiniteWorld& world, double distance,
                                          std::size_t count, const StopToken& stop);

}  // namespace tacit
