// tacit attack.
#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/policy_file.h"
#include "host/input/text.h"
#include "host/results/table.h"
#include "irl/chance.h"

namespace tacit {
namespace {

std::string draw_rewards(const World& world, const std::vector<double>& recovered) {
  const int width = world.map.width;
  std::string text = fmt::format("{:<{}}   {}\n", "true reward", 7 * width, "recovered reward");
  for (int first = 0; first < world.mdp.states(); first += width) {
    for (int i = first; i < first + width; ++i) {
      text += fmt::format("{} {:<4g} ", world.map.tiles[i], world.rewards[i]);
    }
    text += "  ";
    for (int i = first; i < first + width; ++i) text += fmt::format(" {:5.2f}", recovered[i]);
    text += '\n';
  }
  return text;
}

}  // namespace

int run_attack_command(const AttackFlags& flags) {
  Settings settings = world_settings(flags.world);
  set_from_flag(settings, "attack.l1_weight", "--l1-weight", flags.l1_weight);
  // More than a sweep takes, so that the p-value can reach 0.01.
  if (!settings.was_set("attack.shuffles")) settings.set("attack.shuffles", 99, "--shuffles");
  set_from_flag(settings, "attack.shuffles", "--shuffles", flags.shuffles);
  const Attack& attack = find_named(attacks(), flags.attack, "attack", "--attack");
  const auto world = load_world(flags.world, settings);
  const Policy policy = parse_policy(read_text(flags.policy), world->mdp, flags.policy);
  // Attacks run on the host, but a GPU that was asked for and is missing is still an error.
  if (flags.compute.backend == "cuda") choose_backend(flags.compute);

  const AttackOptions options{settings.real("attack.l1_weight")};
  const Recovery recovery = attack.run(world->mdp, policy, options);
  if (recovery.failed()) throw std::runtime_error("the attack failed: " + recovery.failure);
  Json answer = {
      {"map", world->map.name}, {"attack", attack.name}, {"objective", recovery.objective}};
  answer.update(leak_cells(*world, recovery));
  const std::vector<double> shuffled =
      answer["correlation"].is_null()
          ? std::vector<double>{}
          : world->shuffled_scores(attack, options, settings.integer("attack.shuffles"),
                                   thread_count(flags.compute));
  answer["chance_correlation"] = json_number(chance_level(shuffled));
  answer["p_value"] = json_number(p_value(shuffled, to_double(answer["correlation"])));

  if (flags.compute.json) {
    answer["reward"] = recovery.reward;
    print_json(answer);
  } else if (recovery.degenerate()) {
    print(format_fields(answer) +
          "\nThe attack returned the zero reward. That is no evidence of privacy; try lp-soft or a "
          "lower --l1-weight.\n");
  } else {
    print(draw_rewards(*world, recovery.reward) + "\n" + format_fields(answer));
  }
  return 0;
}

}  // namespace tacit
