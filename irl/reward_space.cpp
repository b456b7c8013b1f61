#include "irl/reward_space.h"

namespace tacit {

Mdp RewardSpace::paying(std::span<const double> reward) const {
  if (form == RewardForm::kPerState) return dynamics.with_state_rewards(reward);
  std::vector<double> table;
  auto next = reward.begin();
  for (int state = 0; state < dynamics.states(); ++state) {
    for (int action = 0; action < dynamics.actions(); ++action) {
      table.push_back(dynamics.is_terminal(state) ? 0 : *next++);
    }
  }
  return dynamics.with_action_rewards(table);
}

std::vector<double> RewardSpace::from_table(std::span<const double> table) const {
  std::vector<double> reward;
  for (int row = 0; row < static_cast<int>(table.size()); ++row) {
    if (!dynamics.is_terminal(row / dynamics.actions())) reward.push_back(table[row]);
  }
  return reward;
}

std::vector<double> RewardSpace::from_recovery(const Recovery& recovery) const {
  if (form == RewardForm::kPerState) return recovery.reward;
  if (!recovery.action_rewards.empty()) return from_table(recovery.action_rewards);
  return from_table(dynamics.with_state_rewards(recovery.reward).expected_rewards());
}

}  // namespace tacit
