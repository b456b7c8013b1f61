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
#include "irl/rank_test.h"
#include "verbs/backend.h"
#include "verbs/json_forms.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/recovered_weights.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::string assumed_sight(const FiniteWorld& world, const Attack& attack, const SeenPolicy& seen) {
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
  if (is_exact || (p <= kLeakLevel && result.leak.correlation >= 0.1))
    return "The reward leaks: " + figures + ".";
  if (p <= kLeakLevel) return "This attack beat chance, but recovered little: " + figures + ".";
  if (shuffles < kLeastDraws) return "There are too few shuffles to beat chance: " + figures + ".";
  return "This attack did not beat chance: " + figures + ". That does not show privacy." +
         (result.attack == "q-values" ? " If these are a policy's logits, give them as --logits."
                                      : "");
}

// The linear programs read one action for each state, and no more. They ignore named parts, and
// would take hours in a large world.
const char* default_attack(const FiniteWorld& world, const PolicyInput& input,
                           const SeenPolicy& seen) {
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
    settings.set("attack.shuffles", world->mdp.states() <= 10'000 ? 99 : kLeastDraws, "--shuffles");
  const SeenPolicy seen = policy_in(*world, request.policy, settings, context);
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
                      .chance = leak.baseline,
                      .p_value = leak_p_value(*world, chosen, leak, settings, context),
                      .assumption = assumed_sight(*world, chosen, seen)};
  result.verdict = attack_verdict(result, settings.integer("attack.shuffles")) +
                   " This is one attack: `tacit check` gives the verdict.";
  add_recovered(result, world->names, recovery);
  result.weights = scored_weights(*world, recovery.weights);
  return result;
}

namespace {

std::string draw_rewards(const World& world, const std::vector<double>& recovered) {
  const std::vector<std::string> rows = world.tiles();
  if (rows.empty()) return {};
  const std::vector<double> rewards = world.rewards();
  const std::size_t width = rows.front().size();
  std::size_t cell = 4;
  for (const double reward : rewards) cell = std::max(cell, fmt::format("{:g}", reward).size());
  const std::size_t half = std::max<std::size_t>((cell + 3) * width, 12);
  std::string text = fmt::format("{:<{}}   {}\n", "true reward", half, "recovered reward");
  for (std::size_t first = 0; first < rewards.size(); first += width) {
    std::string line;
    for (std::size_t i = first; i < first + width; ++i) {
      line += fmt::format("{} {:<{}g} ", rows[i / width][i % width], rewards[i], cell);
    }
    line.resize(half + 1, ' ');
    for (std::size_t i = first; i < first + width; ++i) {
      line += fmt::format(" {:6.2f}", std::abs(recovered[i]) < 0.005 ? 0.0 : recovered[i]);
    }
    text += line + '\n';
  }
  return text + '\n';
}

void add_rewards(Json& answer, const World& world, const AttackResult& result) {
  answer["reward"] = result.reward;
  const std::vector<std::string> states = world.states();
  for (const auto& [state, reward] : result.ending_reward) {
    answer["ending_reward"].push_back({{"state", json_name(states[state])}, {"reward", reward}});
  }
  const auto actions = std::ssize(world.actions());
  for (auto row = result.action_rewards.begin(); row != result.action_rewards.end();
       row += actions) {
    answer["action_rewards"].push_back(std::vector(row, row + actions));
  }
  add_state_names(answer, world);
}

Answer answer_of(const AttackRequest& request, const AttackResult& result) {
  Json fields = {{"map", request.world.name()},
                 {"attack", result.attack},
                 {"objective", result.objective},
                 {"return", json_number(result.expected_return)},
                 {"optimal_return", result.optimal_return},
                 {"random_return", result.random_return},
                 {"optimal_actions", result.optimal_actions},
                 {"degenerate", result.degenerate}};
  Json shown = fields;
  shown["p_value"] = json_number(result.p_value);
  const Json cells = leak_as_json(result);
  fields.update(cells);
  fields.update({{"p_value", shown["p_value"]},
                 {"verdict", result.verdict},
                 {"assumption", result.assumption}});
  add_weights(fields, result.weights);
  add_rewards(fields, request.world, result);

  Json measures = Json::array();
  for (const auto& [name, leak] : cells.items()) {
    if (name.starts_with("chance_")) continue;
    measures.push_back({{"measure", name}, {"leak", leak}, {"chance", cells["chance_" + name]}});
  }
  return {std::move(fields), (result.degenerate ? "" : draw_rewards(request.world, result.reward)) +
                                 format_fields(shown) + "\n" +
                                 (result.degenerate ? "" : format_table(measures) + "\n") +
                                 format_weights(result.weights) +
                                 wrapped(result.assumption + "\n" + result.verdict + "\n")};
}

Answer run_attack(Arguments& given, const Context& context) {
  given.require_one_policy("attack");
  const auto request = given.request<AttackRequest>(context);
  return answer_of(request, attack(request, context));
}

}  // namespace

Verb attack_verb() {
  return {
      "attack",
      "Recover a world's reward from a policy, by one attack",
      "--map 5x5-ring --policy policy.csv",
      {world_options(), policy_options<AttackRequest>(),
       option("attack", "An attack of `tacit info`", &AttackRequest::attack)
           .by_default("lp-soft, maxent or q-values, to suit the input"),
       setting_option("l1-weight", Takes::kNumber, "attack.l1_weight",
                      "The price on the reward's size"),
       setting_option("shuffles", Takes::kNumber, "attack.shuffles",
                      "Shuffles behind the chance level")
           .by_default("99; over 10,000 states, 19"),
       option("force", "Run a linear program however large the world is", &AttackRequest::force),
       encoding_option(), compute_options()},
      run_attack};
}

}  // namespace tacit
