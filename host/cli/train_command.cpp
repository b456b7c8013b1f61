// tacit train.
#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/limits.h"
#include "host/input/policy_file.h"
#include "host/results/files.h"
#include "host/results/table.h"
#include "host/reward/guarantee.h"
#include "host/reward/training.h"

namespace tacit {
namespace {

// An earlier file of its kind may be replaced, but not a world or a sweep's results that a typo
// names.
void check_target(const std::string& flag, const std::filesystem::path& file,
                  const std::string& kind, std::initializer_list<std::string_view> beginnings) {
  const std::string place = flag + " " + file.string();
  std::error_code ignored;
  if (file.empty() || is_directory(file, ignored)) throw InputError(place, "a file name is needed");
  if (file.has_parent_path() && !is_directory(file.parent_path(), ignored)) {
    throw InputError(place, "its folder does not exist");
  }
  if (!is_regular_file(file, ignored) || is_empty(file, ignored)) return;
  const std::string text = read_text(file, kMaxTableBytes);
  for (const std::string_view beginning : beginnings) {
    if (text.starts_with(beginning)) return;
  }
  throw InputError(place, "this file exists and is not " + kind);
}

void check_targets(const TrainFlags& flags, const Method& method) {
  if (flags.out) check_target("--out", *flags.out, "a policy", {"state,action\n"});
  if (!flags.q_values) return;
  if (!method.family->has_q_values) {
    throw InputError("--q-values", flags.method + " learns no Q-values");
  }
  if (flags.q_values == flags.out) throw InputError("--q-values", "--out names the same file");
  check_target("--q-values", *flags.q_values, "a table of Q-values", {"state,q_", "state,\"q_"});
}

// Each tile, and the arrow of its action.
std::string draw_policy(const World& world, const Policy& policy) {
  constexpr std::array kArrows = {"←", "↓", "→", "↑"};
  const LakeMap& map = *world.source.map;
  std::string text;
  for (int state = 0; state < world.mdp.states(); ++state) {
    text += map.tiles[state];
    text += world.mdp.is_terminal(state) ? " " : kArrows.at(policy[state]);
    text += (state + 1) % map.width == 0 ? '\n' : ' ';
  }
  return text;
}

}  // namespace

int run_train_command(const TrainFlags& flags) {
  const Settings settings = world_settings(flags.world, flags.privacy);
  const Method& method = find_named(methods(), flags.method, "method", "--method");
  const double epsilon = epsilon_for(method, flags.privacy);
  const std::int64_t seed = parse_seed(flags.seed);
  check_targets(flags, method);
  const auto world = load_world(flags.world, settings);
  const Training run = plan_training(world, method, settings, epsilon, seed, "--epsilon");

  const auto backend = choose_backend(flags.compute);
  const Played played = [&] {
    Progress progress("train", training_work(method, settings, world->source), 1);
    return train_and_play(*backend, {&run, 1}, progress).front();
  }();
  const Trained& trained = played.trained;
  if (flags.out && !trained.diverged) {
    write_file(*flags.out, format_policy(trained.policy, world->names));
  }
  if (flags.q_values && !trained.diverged) {
    write_file(*flags.q_values, format_q_values(trained.q_values, world->names));
  }

  Json answer = {{"map", world->source.name()},
                 {"method", method.name},
                 {"seed", seed},
                 {"epsilon", json_number(epsilon)},
                 {"delta", settings.at("delta")}};
  answer.update(training_cells(run, played));
  if (answer["privacy_unit"] == "reward") answer["sensitivity"] = settings.at("sensitivity");
  for (const char* name : {"return", "normalized_return"}) answer.emplace(name, nullptr);
  answer["optimal_return"] = world->optimal_return;
  answer["random_return"] = world->random_return;
  if (flags.compute.json) {
    answer["policy"] = trained.diverged ? Json() : Json::array();
    for (std::size_t state = 0; !trained.diverged && state < world->names.states.size(); ++state) {
      answer["policy"].push_back(json_name(world->names.actions[trained.policy[state]]));
    }
    add_state_names(answer, *world);
    answer["note"] = trim(kSeededWarning);
    print_json(answer);
  } else {
    if (!trained.diverged && world->source.map) print(draw_policy(*world, trained.policy) + "\n");
    print(format_fields(answer) + "\n" +
          wrapped(explain_guarantee(method, settings, epsilon) + "\n" + kSeededWarning));
  }
  if (trained.diverged) {
    throw std::runtime_error("training diverged, so there is no policy; try a lower learning rate");
  }
  return 0;
}

}  // namespace tacit
