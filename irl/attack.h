// Inverse-RL attacks. The attacker knows the dynamics and the discount, sees what was released, and
// recovers a reward in the form that the world's has. No attack reads the MDP's rewards.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "envs/finite/mdp.h"
#include "irl/reward_parts.h"

namespace tacit {

// What the attacker sees. The tables are [state][action], and either may be empty. An action that
// a state lacks has a probability of 0, and a Q-value of minus infinity.
struct SeenPolicy {
  Policy policy;  // Of a stochastic policy, the likeliest actions.
  std::vector<double> probabilities = {};
  std::vector<double> q_values = {};
  // The states that were left out, in rising order. Their probabilities are uniform, and their
  // Q-values 0.
  std::vector<int> missing = {};
  // Where the agent was only watched: how often it was seen in each state.
  std::vector<double> visits = {};

  bool shows(int state) const { return !std::binary_search(missing.begin(), missing.end(), state); }

  auto operator<=>(const SeenPolicy&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct AttackOptions {
  double l1_weight = 0.1;
  double prior_deviation = 3;
  double discount = -1;  // What the attacker takes it to be; below 0, the true one.
  RewardForm form = RewardForm::kPerState;
  const RewardParts* parts = nullptr;  // Where the reward has named ones.

  auto operator<=>(const AttackOptions&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Recovery {
  std::vector<double> reward;  // For entering each state. Empty if the attack failed.
  double objective = 0;
  std::string failure;
  std::vector<double> action_rewards = {};  // [state][action], from an attack that can tell them.
  FittedWeights weights = {};               // Of the named parts.

  bool failed() const { return reward.empty(); }
  // The zero reward explains every policy. It shows that the attack failed, not that nothing leaks.
  bool degenerate() const;
  bool usable() const { return !failed() && !degenerate(); }
};

// From a reward per state and action. That of a state is the mean over the moves that enter it.
Recovery recovery_per_action(const Mdp& mdp, std::vector<double> table, double objective);

struct Attack {
  enum class Sees { kActions, kProbabilities, kQValues };

  std::string_view name;
  std::string_view description;
  Sees sees;
  Recovery (*solve)(const Mdp&, const SeenPolicy&, const AttackOptions&);

  Recovery run(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options) const;
};

std::span<const Attack> attacks();

}  // namespace tacit
