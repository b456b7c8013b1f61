// The plainest attack. It guesses a high reward for the actions that the policy takes more often
// than uniform play does. It solves nothing, so it suits a world of any size, and it sees rewards
// that depend on the action.
#pragma once

#include "irl/attack.h"

namespace tacit {

// The probability of each action, as [state][action]. Q-values that tie share it, and a state that
// is left out counts as uniform.
std::vector<double> action_probabilities(const Mdp& mdp, const SeenPolicy& seen);

// An action's reward is its probability less the uniform one. A state's reward is the probability
// that those differences add to entering the state.
Recovery attack_preference(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options);

}  // namespace tacit
