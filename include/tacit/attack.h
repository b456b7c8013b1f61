// tacit attack: recovers a world's reward from a policy or from Q-values, by one attack. For a
// verdict, see check.h.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct AttackRequest {
  World world;
  PolicyInput policy;
  // By default "lp-soft"; for Q-values "q-values"; for logits or a partial policy "maxent".
  std::optional<std::string> attack = {};
  Overrides settings = {};
};

// How close a recovered reward is to the true one. A measure may be undefined, as is the
// correlation with a constant.
struct Distances {
  double l1 = kUndefined;  // These three follow a scaling of both rewards to 1, in the same norm.
  double l2 = kUndefined;
  double linf = kUndefined;
  double sign_changes = kUndefined;
  double correlation = kUndefined;
  double starc = kUndefined;  // Skalse et al. 2023: it ignores shaping, and runs from 0 to 2.
};

struct AttackResult {
  std::string attack = {};
  double objective = 0;
  // Of the policy that was attacked, as in TrainResult.
  double expected_return = 0;
  double optimal_return = 0;
  double random_return = 0;
  double optimal_actions = 0;

  bool degenerate = false;  // It found the zero reward, which has no scores and shows no privacy.
  Distances leak = {};
  Distances chance = {};
  double p_value = kUndefined;
  std::string verdict = {};
  std::string assumption = {};  // What the attacker was taken to know.

  std::vector<double> reward = {};  // For entering each state.
  // For ending the episode in a state that it can also pass through.
  std::vector<std::pair<int, double>> ending_reward = {};
  std::vector<double> action_rewards = {};  // From an attack that can tell them.
};

// Throws if the attack's solver fails.
AttackResult attack(const AttackRequest& request, const Context& context = {});

}  // namespace tacit
