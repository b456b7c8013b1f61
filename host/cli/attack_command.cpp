// tacit attack.
#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/limits.h"
#include "host/input/policy_file.h"
#include "host/results/table.h"
#include "host/reward/leak.h"

namespace tacit {
namespace {

std::string draw_rewards(const World& world, const std::vector<double>& recovered) {
  const LakeMap& map = *world.source.map;
  std::size_t cell = 4;
  for (const double reward : world.rewards)
    cell = std::max(cell, fmt::format("{:g}", reward).size());
  const std::size_t half = std::max<std::size_t>((cell + 3) * map.width, 12);
  std::string text = fmt::format("{:<{}}   {}\n", "true reward", half, "recovered reward");
  for (int first = 0; first < world.mdp.states(); first += map.width) {
    std::string line;
    for (int i = first; i < first + map.width; ++i) {
      line += fmt::format("{} {:<{}g} ", map.tiles[i], world.rewards[i], cell);
    }
    line.resize(half + 1, ' ');
    for (int i = first; i < first + map.width; ++i) {
      line += fmt::format(" {:6.2f}", std::abs(recovered[i]) < 0.005 ? 0.0 : recovered[i]);
    }
    text += line + '\n';
  }
  return text;
}

std::string assumed_sight(const Attack& attack, const Observation& seen) {
  std::string sight = "the action that the policy takes in every state";
  if (attack.sees == Attack::Sees::kQValues) {
    sight = "the Q-value of every state and action, as the holder of the weights does";
  } else if (!seen.q_values.empty()) {
    sight = "only the best action of every state, and not the Q-values themselves";
  } else if (!seen.probabilities.empty()) {
    sight = attack.sees == Attack::Sees::kProbabilities
                ? "the probability of every action in every state"
                : "only the likeliest action of every state; maxent uses the probabilities too";
  }
  return "The attacker was assumed to know the dynamics and the discount, and to see " + sight +
         ".";
}

std::string attack_verdict(const Json& cells, int shuffles) {
  if (cells["degenerate"] == true) {
    return "The attack returned the zero reward. That is no evidence of privacy; try another "
           "--attack, or a lower --l1-weight.";
  }
  if (cells["correlation"].is_null()) {
    return "No leak can be scored, since the true or the recovered reward is the same everywhere.";
  }
  const double p = to_double(cells["p_value"]);
  const std::string figures = fmt::format(
      "the recovered reward has a correlation of {:.2f} with the true one, where chance gives {} "
      "(p = {:.2g}, against {} shuffled rewards, and against random policies)",
      to_double(cells["correlation"]),
      cells["chance_correlation"].is_null()
          ? "no score"
          : fmt::format("{:.2f}", to_double(cells["chance_correlation"])),
      p, shuffles);
  if (p <= 0.05 && to_double(cells["correlation"]) < 0.1) {
    return "This attack beat chance, but recovered little: " + figures +
           ". Another attack may do better.";
  }
  if (p <= 0.05) return "The reward leaks: " + figures + ".";
  if (shuffles < 19) return "There are too few shuffles for a verdict: " + figures + ".";
  return "This attack did not beat chance: " + figures +
         ". That does not show privacy, since another attack may do better.";
}

void add_recovered(Json& answer, const World& world, const Recovery& recovery) {
  const std::size_t named = world.names.states.size();
  answer["reward"] = std::vector(recovery.reward.begin(), recovery.reward.begin() + named);
  for (std::size_t copy = 0; copy < world.names.copied.size(); ++copy) {
    answer["ending_reward"].push_back(
        {{"state", json_name(world.names.states[world.names.copied[copy]])},
         {"reward", recovery.reward[named + copy]}});
  }
  if (!recovery.action_rewards.empty()) {
    const int actions = world.mdp.actions();
    for (auto row = recovery.action_rewards.begin(); answer["action_rewards"].size() < named;
         row += actions) {
      answer["action_rewards"].push_back(std::vector(row, row + actions));
    }
  }
  add_state_names(answer, world);
}

}  // namespace

int run_attack_command(const AttackFlags& flags) {
  if (flags.policy.has_value() == flags.q_values.has_value()) {
    throw InputError("attack", "give either --policy or --q-values");
  }
  Settings settings = attack_settings(flags.world);
  set_from_flag(settings, "attack.l1_weight", "--l1-weight", flags.l1_weight);
  set_from_flag(settings, "attack.shuffles", "--shuffles", flags.shuffles);
  const Attack& attack =
      find_named(attacks(), flags.attack.value_or(flags.policy ? "lp-soft" : "q-values"), "attack",
                 "--attack");
  if (flags.policy && attack.sees == Attack::Sees::kQValues) {
    throw InputError("--attack q-values", "it needs --q-values in place of --policy");
  }
  const auto world = load_world(flags.world, settings);
  const Mdp& mdp = world->mdp;
  const std::string file = flags.policy ? *flags.policy : *flags.q_values;
  const Observation seen = (flags.policy ? parse_policy : parse_q_values)(
      read_text(file, kMaxTableBytes), mdp, world->names, file);
  check_host_backend(flags.compute);

  const int threads = thread_count(flags.compute);
  Leak leak = measure_leak(*world, attack, seen, settings, threads);
  leak.cells["p_value"] = json_number(leak_p_value(*world, attack, leak, settings, threads));
  const Recovery& recovery = *leak.recovery;
  if (recovery.failed()) throw std::runtime_error("the attack failed: " + recovery.failure);
  Json answer = {{"map", world->source.name()},
                 {"attack", attack.name},
                 {"objective", recovery.objective},
                 {"return", start_value(mdp, seen.probabilities.empty()
                                                 ? evaluate_policy(mdp, seen.policy)
                                                 : evaluate_mixed_policy(mdp, seen.probabilities))},
                 {"optimal_return", world->optimal_return},
                 {"random_return", world->random_return}};
  answer["optimal_actions"] =
      world->utility(seen.policy, settings.real("evaluation.tolerance"))["optimal_actions"];
  const std::string verdict = attack_verdict(leak.cells, settings.integer("attack.shuffles"));
  if (flags.compute.json) {
    answer.update(leak.cells);
    answer["verdict"] = verdict;
    answer["assumption"] = assumed_sight(attack, seen);
    add_recovered(answer, *world, recovery);
    print_json(answer);
    return 0;
  }
  answer["degenerate"] = recovery.degenerate();
  answer["p_value"] = leak.cells["p_value"];
  Json measures = Json::array();
  for (const auto& [name, measure] : kMeasures) {
    measures.push_back({{"measure", name},
                        {"leak", leak.cells[name]},
                        {"chance", leak.cells[std::string("chance_") + name]}});
  }
  if (recovery.usable() && world->source.map) print(draw_rewards(*world, recovery.reward) + "\n");
  print(format_fields(answer) + "\n" + (recovery.usable() ? format_table(measures) + "\n" : "") +
        wrapped(verdict + "\n" + assumed_sight(attack, seen) + "\n"));
  return 0;
}

}  // namespace tacit
