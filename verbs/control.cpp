#include "tacit/control.h"

#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/user_privacy.h"
#include "verbs/backend.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/seeding.h"
#include "verbs/values.h"
#include "verbs/weights_file.h"
#include "verbs/world.h"

namespace tacit {

ControlResult train_control(const ControlRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  Study study{"train", {}, Settings(StudyKind::kControl), {}};
  apply_overrides(study.settings, as_assignments(request.settings));
  const Settings& settings = study.settings;
  const Method& method = find_named(control_methods(), request.method, "method", "--method");
  check_precision(context, method);
  const double epsilon = epsilon_of(request.epsilon, method);
  if (std::isfinite(epsilon) && !method.has_epsilon())
    throw InputError("--epsilon", request.method + " adds no noise, so it has no ε but inf");
  const Seeding seeding(request.seed, method, epsilon);
  if (request.weights_file) check_weights_target(*request.weights_file);
  ControlWorld world(request.env, {}, "--env", context);
  apply_parameters(study, {&world, 1}, context);
  settle_discount(study.settings, method.learner, world.sizes().is_continuous);
  const ControlRun run{&world, &method, std::make_shared<const Settings>(settings), epsilon,
                       seeding.seed};
  check_run(run);
  const bool has_tables = !world.table_names().empty();
  // A file holds no seed, no figure and no parameter of the world.
  Json metadata = {{"env", world.name()}};
  metadata.update(describe_trainer(method, settings, epsilon));
  if (seeding.is_private) {
    LearnerCertificate certificate = certify_learner(epsilon, settings);
    if (has_tables) certificate.public_parts += ", and the world's tables";
    metadata["certificate"] = as_json(certificate).dump();
  } else {
    metadata["privacy"] = Seeding::kSimulation;
  }
  if (seeding.is_private && has_tables) notify(context, std::string("Warning: ") + kTablesNote);
  if (learner_of(method).privacy.lacks_scales(run)) notify(context, scales_notice(world));

  const auto backend = choose_backend(context);
  compile_ahead(run, *backend, context);
  Progress progress(context, "train", 1, 1);
  const OnProgress advance = [&](double done) { progress.advance(done); };
  const ControlOutcome outcome = seeding.is_private
                                     ? run_privately(run, *backend, advance)
                                     : run_control({&run, 1}, *backend, advance).front();
  if (outcome.fault) throw world.explain(outcome.fault);

  const std::string unit = user_privacy_unit(method, epsilon);
  ControlResult result{
      .env = world.name(),
      .epsilon = epsilon,
      .delta = settings.real("delta"),
      .sigma = learner_of(method).privacy.sigma(run),
      .privacy_unit = unit,
      .seed = seeding.shown,
      .is_simulation = !seeding.is_private,
      .guarantee = seeding.guarantee(
          unit,
          fmt::format("Unit {}: {}", unit, unit == "user" ? kUserUnit : "nothing is protected.")),
      .note = seeding.is_private ? "The returns, the steps and the measures have no noise, and are "
                                   "not covered. Nor are the world's parameters." +
                                       std::string(has_tables ? std::string(" ") + kTablesNote : "")
                                 : seeding.note("actor-critic-dp"),
      .random_return = outcome.random_return,
      .steps = outcome.steps,
      .users = run_cost(run).users,
      .diverged = !outcome.is_ok()};
  if (result.diverged) return result;
  result.mean_return = outcome.games.reward;
  for (const std::string& measure : world.measures())
    result.measures.emplace_back(measure, outcome.games.measures[result.measures.size()]);
  result.activation = activation_name(outcome.policy.net);
  result.box = outcome.policy.box;
  result.squashes = outcome.policy.head == HeadKind::kSquashed;
  result.layers = layers_of(outcome.policy);
  if (request.weights_file) write_weights(*request.weights_file, outcome.policy, metadata);
  return result;
}

}  // namespace tacit
