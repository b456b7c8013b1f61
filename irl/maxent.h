// Maximum-entropy inverse RL (Ziebart et al. 2008), in its causal form: the reward under which a
// soft-optimal agent at temperature 1 is likeliest to take the policy's actions, with a normal
// prior on each of the reward's numbers. Of a reward with named parts, it fits only the weights.
#pragma once

#include "irl/attack.h"

namespace tacit {

Recovery attack_maxent(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options);

// The form for named parts. The fixed part gets a weight too, since nobody knows how sharply the
// agent follows its reward.
Recovery attack_maxent_weights(const Mdp& mdp, const SeenPolicy& seen,
                               const AttackOptions& options);

}  // namespace tacit
