#include "tacit/attack.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/data/policy_input.h"
#include "host/studies/reward/leak.h"
#include "irl/attack_cost.h"
#include "irl/check/attacks.h"
#include "verbs/backend.h"
#include "verbs/json_forms.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::string assumed_sight(const FiniteWorld& world, const Attack& attack, const Observation& seen) {
  std::string sight = "the action that the policy takes in every state";
  if (attack.sees == Attack::Sees::kQValues) {
    sight = "the Q-value of every state and action, as the holder of the weights does";
  } else if (!seen.visits.empty()) {
    sight = fmt::format("{} steps of the agent",
                        std::accumulate(seen.visits.begin(), seen.visits.end(), 0.0));
  } else if (!seen.q_values.empty()) {
    sight = "only the best action of every state, and not the Q-values themselves";
  } else if (!seen.probabilities.empty()) {
    sight = attack.sees == Attack::Sees::kProbabilities
                ? "the probability of every action in every state"
                : "only the likeliest action of every state; maxent uses the probabilities too";
  }
  return fmt::format(
      "The attacker was assumed to know the dynamics{} and the discount, and to see {}.",
      world.weights.empty() ? "" : ", the reward's parts", sight);
}

std::string attack_verdict(const AttackResult& result, int shuffles) {
  if (result.degenerate) {
    return "The attack returned the zero reward. That is no evidence of privacy; try --attack "
           "preference, or a lower --l1-weight.";
  }
  if (std::isnan(result.leak.correlation)) {
    return "No leak can be scored, since the true or the recovered reward is the same everywhere.";
  }
  const double p = result.p_value;
  const std::string figures = fmt::format(
      "the recovered reward has a correlation of {:.2f} with the true one, where chance gives {} "
      "(p = {:.2g}, against {} shuffled rewards, and against random policies)",
      result.leak.correlation,
      std::isnan(result.chance.correlation) ? "no score"
                                            : fmt::format("{:.2f}", result.chance.correlation),
      p, shuffles);
  const bool is_exact = result.attack == "q-values" && result.leak.correlation > 0.9999;
  if (is_exact || (p <= 0.05 && result.leak.correlation >= 0.1))
    return "The reward leaks: " + figures + ".";
  if (p <= 0.05) return "This attack beat chance, but recovered little: " + figures + ".";
  if (shuffles < 19) return "There are too few shuffles to beat chance: " + figures + ".";
  return "This attack did not beat chance: " + figures + ". That does not show privacy." +
         (result.attack == "q-values" ? " If these are a policy's logits, give them as --logits."
                                      : "");
}

// The linear programs read one action for each state, and no more. They ignore named parts, and
// would take hours in a large world.
const char* default_attack(const FiniteWorld& world, const PolicyInput& input,
                           const Observation& seen) {
  if (kind_of(input) == TableKind::kQValues) return "q-values";
  const bool suits_lp = kind_of(input) == TableKind::kProbabilities && seen.missing.empty() &&
                        world.weights.empty() && world.mdp.all_outcomes().size() <= 100'000 &&
                        AttackCosts(world.mdp).lp_seconds() <= 1;
  return suits_lp ? "lp-soft" : "maxent";
}

// Before any planning, so that it is quick.
void require_practical(const AttackRequest& request, const Settings& settings) {
  if (request.force || !request.attack) return;
  const Attack& asked = find_named(attacks(), *request.attack, "attack", "--attack");
  if (asked.sees != Attack::Sees::kActions) return;
  const Mdp mdp = request.world.contents().source.mdp(world_rules(settings));
  if (!AttackCosts(mdp).is_past_lp_limit()) return;
  throw InputError("--attack " + *request.attack,
                   request.world.name() + kPastLpLimit + "Use --attack maxent, or add --force");
}

// By the user's own states: a terminal copy's reward is that for ending in the state it stands for.
void add_recovered(AttackResult& result, const Names& names, const Recovery& recovery) {
  const std::size_t named = names.states.size();
  result.reward.assign(recovery.reward.begin(), recovery.reward.begin() + named);
  for (std::size_t copy = 0; copy < names.copied.size(); ++copy) {
    result.ending_reward.emplace_back(names.copied[copy], recovery.reward[named + copy]);
  }
  result.action_rewards = recovery.action_rewards;
  result.action_rewards.resize(
      std::min(result.action_rewards.size(), named * names.actions.size()));
}

}  // namespace

Json leak_as_json(const AttackResult& result) { return leak_cells(result.leak, result.chance); }

AttackResult attack(const AttackRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  Settings settings = settings_for(request.world, request.settings);
  require_practical(request, settings);
  const auto world = solve(request.world, settings, context);
  // Enough for a p-value of 0.01, or in a large world of 0.05.
  if (!settings.was_set("attack.shuffles"))
    settings.set("attack.shuffles", world->mdp.states() <= 10'000 ? 99 : 19, "--shuffles");
  const Observation seen = policy_in(*world, request.policy, settings, context);
  const Attack& chosen =
      find_named(attacks(), request.attack.value_or(default_attack(*world, request.policy, seen)),
                 "attack", "--attack");
  require_applies(chosen, seen, "--attack");
  check_backend(context);

  const Leak leak = measure_leak(*world, chosen, seen, settings, context);
  const Recovery& recovery = *leak.recovery;
  if (recovery.failed()) throw std::runtime_error("the attack failed: " + recovery.failure);
  const Utility utility = world->utility(seen.policy, settings.real("evaluation.tolerance"));
  AttackResult result{.attack = std::string(chosen.name),
                      .objective = recovery.objective,
                      .expected_return = seen.probabilities.empty() ? utility.expected_return
                                                                    : world->return_of(seen),
                      .optimal_return = world->optimal_return,
                      .random_return = world->random_return,
                      .optimal_actions = utility.optimal_actions,
                      .degenerate = recovery.degenerate(),
                      .leak = leak.found,
                      .chance = leak.chance,
                      .p_value = leak_p_value(*world, chosen, leak, settings, context),
                      .assumption = assumed_sight(*world, chosen, seen)};
  result.verdict = attack_verdict(result, settings.integer("attack.shuffles")) +
                   " This is one attack: `tacit check` gives the verdict.";
  add_recovered(result, world->names, recovery);
  result.weights = scored_weights(*world, recovery.weights);
  return result;
}

}  // namespace tacit
