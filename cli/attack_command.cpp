// tacit attack.

#include <fmt/format.h>

#include "api/json_forms.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/names.h"
#include "cli/table.h"
#include "cli/weights.h"

namespace tacit {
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

}  // namespace

void run_attack_command(const AttackFlags& flags) {
  const PolicyInput policy = policy_of(flags.policy, "attack");
  AttackRequest request{world_of(flags.world), policy, flags.attack};
  add_override(request.settings, "attack.l1_weight", "--l1-weight", flags.l1_weight);
  add_override(request.settings, "attack.shuffles", "--shuffles", flags.shuffles);
  const AttackResult result = attack(request, context_of(flags.compute));

  Json answer = {{"map", request.world.name()},
                 {"attack", result.attack},
                 {"objective", result.objective},
                 {"return", json_number(result.expected_return)},
                 {"optimal_return", result.optimal_return},
                 {"random_return", result.random_return},
                 {"optimal_actions", result.optimal_actions},
                 {"degenerate", result.degenerate}};
  const Json cells = leak_as_json(result);
  if (flags.compute.json) answer.update(cells);
  answer["p_value"] = json_number(result.p_value);
  if (flags.compute.json) {
    answer["verdict"] = result.verdict;
    answer["assumption"] = result.assumption;
    add_weights(answer, result.weights);
    add_rewards(answer, request.world, result);
    return print_json(answer);
  }
  Json measures = Json::array();
  for (const auto& [name, leak] : cells.items()) {
    if (name.starts_with("chance_")) continue;
    measures.push_back({{"measure", name}, {"leak", leak}, {"chance", cells["chance_" + name]}});
  }
  if (!result.degenerate) print(draw_rewards(request.world, result.reward));
  print(format_fields(answer) + "\n" + (result.degenerate ? "" : format_table(measures) + "\n") +
        format_weights(result.weights) + wrapped(result.assumption + "\n" + result.verdict + "\n"));
}

}  // namespace tacit
