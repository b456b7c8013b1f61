// The plainest attack: what the policy does more than random play would is taken to pay. It solves
// nothing, so it suits a world of any size, and it sees rewards that depend on the action.
#pragma once

#include "irl/attack.h"

namespace tacit {

// The chance of each action, as [state][action]. Q-values that tie share it, and a state that is
// left out counts as uniform.
std::vector<double> action_chances(const Mdp& mdp, const Observation& seen);

// An action's reward is its chance less the uniform one. A state's is the chance that this adds to
// entering it.
Recovery attack_preference(const Mdp& mdp, const Observation& seen, const AttackOptions& options);

}  // namespace tacit
