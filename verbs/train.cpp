#include "tacit/train.h"

#include <algorithm>
#include <array>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/data/policy_file.h"
#include "host/studies/reward/guarantee.h"
#include "host/studies/reward/training.h"
#include "verbs/backend.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/private_plan.h"
#include "verbs/seeding.h"
#include "verbs/target_file.h"
#include "verbs/verb.h"
#include "verbs/weights_file.h"
#include "verbs/world.h"

namespace tacit {
namespace {

void check_targets(const TrainRequest& request, const Method& method) {
  if (request.policy_file) check_policy_target(*request.policy_file);
  if (!request.q_values_file) return;
  if (!family_of(method).has_q_values) {
    throw InputError("--q-values", request.method + " learns no Q-values");
  }
  if (request.q_values_file == request.policy_file)
    throw InputError("--q-values", "--out names the same file");
  check_table_target("--q-values", *request.q_values_file, "a table of Q-values",
                     {"state,q_", "state,\"q_"});
}

constexpr const char* kOnlyThePolicy =
    "It covers the policy and the Q-values alone. The returns and optimal_actions come from the "
    "true reward without noise: they are not covered, so do not publish them. Each such run spends "
    "its ε again.";

Played simulate(const TrainRequest& request, const Training& run, Backend& backend,
                Progress& progress) {
  Played played = std::move(train_and_play(backend, {&run, 1}, progress).front());
  Trained& trained = played.trained;
  if (trained.diverged) return played;
  const Names& names = run.world->names;
  for (int state = 0; state < std::ssize(names.states); ++state)
    trained.policy[state] = run.world->source.written_action(state, trained.policy[state]);
  if (request.policy_file) write_file(*request.policy_file, format_policy(trained.policy, names));
  if (request.q_values_file)
    write_file(*request.q_values_file, format_q_values(trained.q_values, names));
  return played;
}

Played train_privately(const TrainRequest& request, const Training& run, Backend& backend) {
  const Certificate certificate =
      certify_reward({request.world, run.epsilon, run.settings.real("sensitivity")}, run.settings);
  PrivatePlan plan = plan_privately(run.world->source, world_rules(run.settings), certificate,
                                    request.q_values_file.has_value());
  if (request.policy_file) write_file(*request.policy_file, plan.policy_file);
  if (request.q_values_file) write_file(*request.q_values_file, plan.q_values_file);
  plan.policy.resize(run.world->mdp.states());
  const double test_return = play_policy(backend, *run.world, run.settings, run.key, plan.policy);
  return {{std::move(plan.policy), false, std::move(plan.q_values)}, test_return};
}

}  // namespace

TrainResult train(const TrainRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  const Method& method = find_named(methods(), request.method, "method", "--method");
  check_precision(context, method);
  const double epsilon = epsilon_of(request.epsilon, method);
  const Seeding seeding(request.seed, method, epsilon);
  check_targets(request, method);
  const auto world = solve(request.world, settings, context);
  const Training run = plan_training(world, method, settings, epsilon, seeding.seed, "--epsilon");
  const auto backend = choose_backend(context);
  Progress progress(context, "train", training_work(method, settings, world->source), 1);
  Played played = seeding.is_private ? train_privately(request, run, *backend)
                                     : simulate(request, run, *backend, progress);
  Trained& trained = played.trained;

  const std::string unit = privacy_unit(method, settings, epsilon);
  TrainResult result{
      .epsilon = epsilon,
      .delta = settings.real("delta"),
      .sigma = run.sigma,
      .sensitivity = settings.real("sensitivity"),
      .privacy_unit = unit,
      .seed = seeding.shown,
      .is_simulation = !seeding.is_private,
      .guarantee = seeding.guarantee(unit, explain_guarantee(method, settings, epsilon)),
      .note = seeding.is_private ? kOnlyThePolicy : seeding.note("vi-reward-noise"),
      .optimal_return = world->optimal_return,
      .random_return = world->random_return,
      .diverged = trained.diverged,
      .fallback = accountant_fallback(method, settings, epsilon)};
  if (!result.fallback.empty()) result.guarantee += std::string(" The noise was ") + kFallbackNote;
  if (trained.diverged) return result;
  const Utility utility = world->utility(trained.policy, settings.real("evaluation.tolerance"));
  result.expected_return = utility.expected_return;
  result.normalized_return = utility.normalized_return;
  result.optimal_actions = utility.optimal_actions;
  result.test_return = played.test_return;
  // The terminal copies of states are not the user's.
  const std::size_t states = world->names.states.size();
  trained.policy.resize(states);
  trained.q_values.resize(std::min(trained.q_values.size(), states * world->mdp.actions()));
  result.policy = std::move(trained.policy);
  result.q_values = std::move(trained.q_values);
  return result;
}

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
  Answer answer{std::move(fields), text, {{"policy", result.policy}}};
  if (!result.q_values.empty()) answer.extras["q_values"] = result.q_values;
  return answer;
}

Answer answer_of(const ControlRequest& request, const ControlResult& result) {
  Json fields = run_fields({{"env", result.env}}, request, result);
  fields["return"] = json_number(result.mean_return);
  fields["random_return"] = json_number(result.random_return);
  fields["steps"] = result.steps;
  if (result.users > 0) fields["users"] = result.users;
  for (const auto& [name, value] : result.measures) fields["measure." + name] = json_number(value);
  const std::string text = finish_fields(fields, result);
  return {std::move(fields),
          text,
          {{"layers", result.layers},
           {"activation", Json(result.activation)},
           {"_metadata", metadata_of(request, result)}}};
}

template <class Request, class Result>
Answer answer_or_failure(const Request& request, const Result& result) {
  Answer answer = answer_of(request, result);
  if (result.diverged)
    answer.failure = "training diverged, so there is no policy; try a lower learning rate";
  return answer;
}

Answer run_train(Arguments& given, const Context& context) {
  if (given.has("env")) {
    const auto request = given.request<ControlRequest>(context);
    return answer_or_failure(request, train_control(request, context));
  }
  if (!given.has("world") && !given.has("map") && !given.has("mdp"))
    throw InputError("--env, --map or --mdp", "one of them must name the world");
  const auto request = given.request<TrainRequest>(context);
  return answer_or_failure(request, train(request, context));
}

}  // namespace

Verb train_verb() {
  using InEnv = ControlRequest;
  return {
      "train",
      "Train one policy",
      "--map 5x5-ring --method dqn-dp-adam --epsilon 1 --out policy.csv",
      {world_options(),
       option("env", "A world of `tacit info`, or a world's C++ file, which is run as code",
              &InEnv::env)
           .excludes(
               {"map", "mdp", "wind", "rewards", "weights", "rename", "sensitivity", "q-values"}),
       option("method", "A method of `tacit info`", &TrainRequest::method, &InEnv::method)
           .required(),
       option("epsilon", "The privacy budget, or inf", &TrainRequest::epsilon, &InEnv::epsilon)
           .checked_by(checked_epsilon_value),
       delta_option(), sensitivity_option(),
       option("seed", "As in a sweep. A run with a seed protects nothing", &TrainRequest::seed,
              &InEnv::seed)
           .by_default("0, or with a finite ε a secret one")
           .checked_by(checked_seed_value),
       option("out", "Write the policy to this CSV file; with --env, its weights as safetensors",
              &TrainRequest::policy_file, &InEnv::weights_file),
       option("q-values", "Write the Q-values to this CSV file", &TrainRequest::q_values_file),
       encoding_option(), compute_options()},
      run_train};
}

}  // namespace tacit
