// tacit attack: recovers a world's reward from a policy, from Q-values or from what an agent was
// seen to do, by one attack. For a verdict, see check.h.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct AttackRequest {
  World world;
  PolicyInput policy;
  // By default "lp-soft"; for Q-values "q-values"; "maxent" for logits, a partial policy,
  // trajectories, a reward with named parts, or a world in which linear programs are slow.
  std::optional<std::string> attack = {};
  Overrides settings = {};
  bool force = false;  // Runs a linear program in a world that is past its limit.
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

struct RecoveredWeights {
  std::vector<std::string> names = {};  // Empty unless the reward has named parts.
  std::vector<double> truth = {}, recovered = {};
  // Without it the attack found only their ratios, and they are scaled to a length of 1.
  bool has_scale = false;
  // With the true weights, and on average with weights that might have been the true ones. Each
  // weight is scaled by the size of its part.
  double cosine = kUndefined;
  double chance_cosine = kUndefined;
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
  RecoveredWeights weights = {};
};

// Throws if the attack's solver fails.
AttackResult attack(const AttackRequest& request, const Context& context = {});

}  // namespace tacit
