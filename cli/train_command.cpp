// tacit train.

#include <array>

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/names.h"
#include "cli/table.h"
#include "tacit/train.h"

namespace tacit {
namespace {

// Each tile, and the arrow of its action.
std::string draw_policy(const World& world, const std::vector<int>& policy) {
  constexpr std::array kArrows = {"←", "↓", "→", "↑"};
  const std::vector<bool> terminal = world.terminal();
  std::string text;
  std::size_t state = 0;
  for (const std::string& row : world.tiles()) {
    for (const char tile : row) {
      text += tile + std::string(terminal[state] ? " " : kArrows.at(policy[state])) + ' ';
      ++state;
    }
    text.back() = '\n';
  }
  return text.empty() ? text : text + "\n";
}

Json training_fields(const TrainRequest& request, const TrainResult& result) {
  Json answer = {{"map", request.world.name()},
                 {"method", request.method},
                 {"seed", request.seed},
                 {"epsilon", json_number(result.epsilon)},
                 {"delta", result.delta},
                 {"privacy_unit", result.privacy_unit},
                 {"sigma", result.sigma},
                 {"status", result.diverged ? "diverged" : "ok"},
                 {"return", json_number(result.expected_return)},
                 {"normalized_return", json_number(result.normalized_return)}};
  if (!result.diverged) {
    answer["optimal_actions"] = result.optimal_actions;
    answer["test_return"] = json_number(result.test_return);
  }
  if (result.privacy_unit == "reward") answer["sensitivity"] = result.sensitivity;
  answer["optimal_return"] = result.optimal_return;
  answer["random_return"] = result.random_return;
  return answer;
}

}  // namespace

void run_train_command(const TrainFlags& flags) {
  if (flags.env) return run_train_env_command(flags);
  if (!flags.world.map && !flags.world.mdp)
    throw InputError("--env, --map or --mdp", "one of them must name the world");
  const TrainRequest request{.world = world_of(flags.world, flags.privacy),
                             .method = flags.method,
                             .epsilon = parse_epsilon(flags.privacy.epsilon),
                             .seed = parse_seed(flags.seed),
                             .policy_file = flags.out,
                             .q_values_file = flags.q_values};
  const TrainResult result = train(request, context_of(flags.compute));
  Json answer = training_fields(request, result);
  if (flags.compute.json) {
    const std::vector<std::string> actions = request.world.actions();
    answer["policy"] = nullptr;
    for (const int action : result.policy) answer["policy"].push_back(json_name(actions[action]));
    add_state_names(answer, request.world);
    answer["note"] = result.note;
    print_json(answer);
  } else {
    if (!result.diverged) print(draw_policy(request.world, result.policy));
    print(format_fields(answer) + "\n" + wrapped(result.guarantee + "\n" + result.note + "\n"));
  }
  if (result.diverged) throw std::runtime_error(kDivergedMessage);
}

}  // namespace tacit
