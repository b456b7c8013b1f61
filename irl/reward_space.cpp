#include "irl/reward_space.h"

#include "irl/vectors.h"

namespace tacit {

Mdp RewardSpace::paying(std::span<const double> reward) const {
  if (form == RewardForm::kPerState) return dynamics.with_state_rewards(reward);
  std::vector<double> table(static_cast<std::size_t>(dynamics.states()) * dynamics.actions());
  auto next = reward.begin();
  for (const int row : dynamics.offered_rows()) table[row] = *next++;
  return dynamics.with_action_rewards(table);
}

std::vector<double> RewardSpace::from_table(std::span<const double> table) const {
  return entries_at(table, dynamics.offered_rows());
}

std::vector<double> RewardSpace::from_recovery(const Recovery& recovery) const {
  if (form == RewardForm::kPerState) return recovery.reward;
  if (!recovery.action_rewards.empty()) return from_table(recovery.action_rewards);
  return from_table(dynamics.with_state_rewards(recovery.reward).expected_rewards());
}

}  // namespace tacit
