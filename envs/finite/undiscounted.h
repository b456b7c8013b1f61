// Planning with a discount of 1. Being greedy is not enough there: walking into a wall for free
// ties with walking on, and only one of the two ever collects the reward.
#pragma once

#include "envs/finite/planning.h"

namespace tacit {

// The best policy among those that end, or else come to rest where nothing is paid.
Plan plan_undiscounted(const Mdp& mdp);

}  // namespace tacit
