// Inverse-RL attacks. The attacker sees the dynamics, the discount and the policy, and recovers a
// reward for entering each state. No attack reads the MDP's rewards.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "envs/mdp.h"

namespace tacit {

struct AttackOptions {
  double l1_weight = 0.1;

  auto operator<=>(const AttackOptions&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Recovery {
  std::vector<double> reward;  // Empty if the attack failed.
  double objective = 0;
  std::string failure;

  bool failed() const { return reward.empty(); }
  // The zero reward explains every policy. It shows that the attack failed, not that nothing leaks.
  bool degenerate() const;
  bool usable() const { return !failed() && !degenerate(); }
};

struct Attack {
  std::string_view name;
  std::string_view description;
  Recovery (*run)(const Mdp&, const Policy&, const AttackOptions&);
};

std::span<const Attack> attacks();

}  // namespace tacit
