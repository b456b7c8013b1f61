// tacit train.
#include <cmath>

#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/policy_file.h"
#include "host/input/text.h"
#include "host/results/files.h"
#include "host/results/table.h"
#include "host/reward/training.h"
#include "host/study/study_file.h"

namespace tacit {
namespace {

// A flag that stands for one item of a study's list.
Json one_item(const std::string& list, const std::string& flag, const std::string& text) {
  Setting setting = find_setting(StudyKind::kReward, list, flag);
  setting.name = flag.substr(2);
  setting.form = Setting::Form::kSingle;
  return setting.checked(parse_value(text), flag + " " + text);
}

void check_target(const std::filesystem::path& file) {
  std::error_code ignored;
  if (file.empty() || is_directory(file, ignored))
    throw InputError("--out " + file.string(), "a file name is needed");
  if (file.has_parent_path() && !is_directory(file.parent_path(), ignored)) {
    throw InputError("--out " + file.string(), "its folder does not exist");
  }
  // An earlier policy may be replaced, but not a map or a sweep's results that a typo names.
  if (is_regular_file(file, ignored) && !is_empty(file, ignored) &&
      !read_text(file).starts_with(format_policy({}))) {
    throw InputError("--out " + file.string(), "this file exists and is not a policy");
  }
}

// Each tile, and the arrow of its action.
std::string draw_policy(const World& world, const Policy& policy) {
  constexpr std::array kArrows = {"←", "↓", "→", "↑"};
  std::string text;
  for (int state = 0; state < world.mdp.states(); ++state) {
    text += world.map.tiles[state];
    text += world.mdp.is_terminal(state) ? " " : kArrows.at(policy[state]);
    text += (state + 1) % world.map.width == 0 ? '\n' : ' ';
  }
  return text;
}

}  // namespace

int run_train_command(const TrainFlags& flags) {
  Settings settings = world_settings(flags.world);
  set_from_flag(settings, "delta", "--delta", flags.delta);
  const Method& method = find_named(methods(), flags.method, "method", "--method");
  if (method.is_private() && !flags.epsilon) {
    throw InputError("--method " + flags.method, "give --epsilon; inf turns the noise off");
  }
  const Json epsilon = one_item("epsilons", "--epsilon", flags.epsilon.value_or("inf"));
  const Json seed = one_item("seeds", "--seed", flags.seed);
  if (flags.out) check_target(*flags.out);
  const auto world = load_world(flags.world, settings);
  const Training run = plan_training(world, method, settings, to_double(epsilon),
                                     seed.get<std::int64_t>(), "--epsilon");

  const auto backend = choose_backend(flags.compute);
  const Played played = [&] {
    Progress progress("train", training_work(method, settings, world->mdp.states()), 1);
    return train_and_play(*backend, {&run, 1}, progress).front();
  }();
  const bool diverged = played.trained.diverged;
  const Policy& policy = played.trained.policy;
  if (flags.out && !diverged) {
    replace_file(*flags.out, [&](std::ostream& file) { file << format_policy(policy); });
  }

  Json answer = {{"map", world->map.name},
                 {"method", method.name},
                 {"seed", seed},
                 {"epsilon", epsilon},
                 {"delta", settings.at("delta")}};
  answer.update(training_cells(run, played));
  for (const char* name : {"return", "normalized_return"}) answer.emplace(name, nullptr);
  answer["optimal_return"] = world->optimal_return;
  answer["random_return"] = world->random_return;
  if (flags.compute.json) {
    answer["policy"] = diverged ? Json() : Json(policy);
    print_json(answer);
  } else {
    const auto unit = answer["privacy_unit"].get<std::string>();
    if (!diverged) print(draw_policy(*world, policy) + "\n");
    print(fmt::format("{}\nUnit {}: {}\n", format_fields(answer), unit, explain_unit(unit)));
    if (run.sigma > 0)
      print("A seeded run is for study: whoever guesses the seed can undo the noise.\n");
  }
  if (diverged)
    throw std::runtime_error("training diverged, so there is no policy; try a lower dqn.rate");
  return 0;
}

}  // namespace tacit
