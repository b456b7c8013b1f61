// The attacker who holds the Q-values. The Bellman equation gives each action's expected reward
// directly, and least squares turns those into a reward per state entered.
#pragma once

#include "irl/attack.h"
#include "irl/vectors.h"

namespace tacit {

// The expected rewards that Q-values imply, where they are given for a state and all that follow.
struct ImpliedRewards {
  std::vector<int> rows;  // state * actions + action
  std::vector<double> values;

  // The same rows of another table.
  std::vector<double> select(std::span<const double> table) const {
    return entries_at(table, rows);
  }
};

ImpliedRewards implied_rewards(const Mdp& mdp, const SeenPolicy& seen);

// The objective is minus the sum of squared residuals. A state that nothing enters gets 0.
Recovery attack_q_values(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options);

}  // namespace tacit
