#include <fmt/format.h>

#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"
#include "verbs/answers/weights.h"
#include "verbs/json_forms.h"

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

}  // namespace tacit
