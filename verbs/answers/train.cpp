#include <algorithm>
#include <array>

#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"

namespace tacit {
namespace {

// Each tile, and the arrow of its action. A tile's letter gives its reward, so a private run has
// none.
std::string draw_policy(const World& world, const std::vector<int>& policy, bool shows_tiles) {
  constexpr std::array kArrows = {"←", "↓", "→", "↑"};
  if (world.tiles().empty()) return {};
  const std::vector<bool> terminal = world.terminal();
  std::string text;
  std::size_t state = 0;
  for (const std::string& row : world.tiles()) {
    for (const char tile : row) {
      if (shows_tiles) text += tile;
      text += !terminal[state] ? kArrows.at(policy[state]) : shows_tiles ? " " : "·";
      text += ' ';
      ++state;
    }
    text.back() = '\n';
  }
  return text + "\n";
}

// `world` is the first field, which the two kinds of training name differently.
template <class Request, class Result>
Json run_fields(Json world, const Request& request, const Result& result) {
  world.update({{"method", request.method},
                {"seed", result.seed ? Json(*result.seed) : Json()},
                {"simulation", result.is_simulation},
                {"epsilon", json_number(result.epsilon)},
                {"delta", result.delta},
                {"privacy_unit", result.privacy_unit},
                {"sigma", result.sigma},
                {"status", result.diverged ? "diverged" : "ok"}});
  return world;
}

Json training_fields(const TrainRequest& request, const TrainResult& result) {
  Json answer = run_fields({{"map", request.world.name()}}, request, result);
  answer["return"] = json_number(result.expected_return);
  answer["normalized_return"] = json_number(result.normalized_return);
  if (!result.diverged) {
    answer["optimal_actions"] = result.optimal_actions;
    answer["test_return"] = json_number(result.test_return);
  }
  if (result.privacy_unit == "reward") answer["sensitivity"] = result.sensitivity;
  answer["optimal_return"] = result.optimal_return;
  answer["random_return"] = result.random_return;
  return answer;
}

// Adds the run's words to the fields, and gives all of them as text.
template <class Result>
std::string finish_fields(Json& fields, const Result& result) {
  constexpr std::array kPublic = {"map",        "env",     "method",     "seed",
                                  "simulation", "epsilon", "delta",      "privacy_unit",
                                  "sigma",      "users",   "sensitivity"};
  Json covered;
  Json figures = Json::object();
  for (const auto& [key, value] : fields.items()) {
    if (key == "seed" && value.is_null()) continue;
    const bool is_marked =
        !result.is_simulation && std::count(kPublic.begin(), kPublic.end(), key) == 0;
    (is_marked ? figures : covered)[key] = value;
  }
  for (const auto& [key, value] : figures.items()) fields["not_covered"].push_back(key);
  fields.update({{"guarantee", result.guarantee}, {"note", result.note}});
  return format_fields(covered) +
         (figures.empty() ? "" : "\nNot covered by ε:\n" + format_fields(figures)) + "\n" +
         wrapped(result.guarantee + "\n" + (result.sigma > 0 ? result.note + "\n" : ""));
}

}  // namespace

Answer answer_of(const TrainRequest& request, const TrainResult& result) {
  Json fields = training_fields(request, result);
  const std::string text =
      (result.diverged ? "" : draw_policy(request.world, result.policy, result.is_simulation)) +
      finish_fields(fields, result);
  const std::vector<std::string> actions = request.world.actions();
  std::vector<Json> names;
  std::transform(actions.begin(), actions.end(), std::back_inserter(names), json_name);
  Json& policy = fields["policy"];
  for (const int action : result.policy) policy.push_back(names[action]);
  add_state_names(fields, request.world);
  // These are in the order of the world's file, which may follow its rewards.
  for (const char* key : {"states", "actions"}) {
    if (!result.is_simulation && fields.contains(key)) fields["not_covered"].push_back(key);
  }
  fields["fallback"] = text_or_null(result.fallback);
  return {std::move(fields), text};
}

Answer answer_of(const ControlRequest& request, const ControlResult& result) {
  Json fields = run_fields({{"env", result.env}}, request, result);
  fields["return"] = json_number(result.mean_return);
  fields["random_return"] = json_number(result.random_return);
  fields["steps"] = result.steps;
  if (result.users > 0) fields["users"] = result.users;
  for (const auto& [name, value] : result.measures) fields["measure." + name] = json_number(value);
  const std::string text = finish_fields(fields, result);
  return {std::move(fields), text};
}

}  // namespace tacit
