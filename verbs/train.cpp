#include "tacit/train.h"

#include <algorithm>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/data/policy_file.h"
#include "host/studies/reward/guarantee.h"
#include "host/studies/reward/training.h"
#include "verbs/backend.h"
#include "verbs/private_plan.h"
#include "verbs/seeding.h"
#include "verbs/target_file.h"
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

}  // namespace tacit
