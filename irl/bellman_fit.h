// The attacker who holds the Q-values. The Bellman equation gives each action's expected reward
// directly, and least squares turns those into a reward per state entered.
#pragma once

#include "irl/attack.h"

namespace tacit {

// The objective is minus the sum of squared residuals. A state that nothing enters gets 0.
Recovery attack_q_values(const Mdp& mdp, const Observation& seen, const AttackOptions& options);

}  // namespace tacit
