#include "tacit/control.h"

#include <cmath>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/target_file.h"
#include "api/values.h"
#include "api/world.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text.h"
#include "host/control/runs.h"
#include "host/control/user_privacy.h"
#include "host/results/safetensors.h"

namespace tacit {
namespace {

bool holds_our_weights(const std::filesystem::path& file) {
  constexpr std::string_view kBeginning = R"({"__metadata__":{"producer":"tacit")";
  return read_start(file, sizeof(std::uint64_t) + kBeginning.size()).ends_with(kBeginning);
}

// The seed stays out of the file: with it, the noise could be undone.
void write_weights(const std::filesystem::path& file, const std::vector<Tensor>& tensors,
                   const ControlRequest& request, const ControlResult& result) {
  SafetensorsHeader header(Json{{"producer", "tacit"},
                                {"env", result.env},
                                {"method", request.method},
                                {"activation", result.activation}});
  for (const Tensor& tensor : tensors) header.add(tensor.name, tensor.shape);
  replace_file(file, [&](std::ostream& stream) {
    header.write(stream);
    write_values(stream, tensors);
  });
}

}  // namespace

ControlResult train_control(const ControlRequest& request, const Context& context) {
  Study study{"train", {}, Settings(StudyKind::kControl), {}};
  apply_overrides(study.settings, as_assignments(request.settings));
  const Settings& settings = study.settings;
  const Method& method = find_named(control_methods(), request.method, "method", "--method");
  const double epsilon = epsilon_of(request.epsilon, method);
  if (std::isfinite(epsilon) && !method.has_epsilon())
    throw InputError("--epsilon", request.method + " adds no noise, so it has no ε but inf");
  const std::int64_t seed = seed_of(request.seed);
  if (const auto& file = request.weights_file)
    check_target("--out", *file, "weights of tacit's", [&] { return holds_our_weights(*file); });
  const ControlWorld world(request.env, {}, "--env", context);
  check_parameter_keys(study, {&world, 1});
  const ControlRun run{&world, &method, std::make_shared<const Settings>(settings), epsilon, seed};
  check_run(run);
  if (lacks_scales(run)) notify(context, scales_notice(world));

  const auto backend = choose_backend(context);
  compile_ahead(run, *backend, context);
  Progress progress(context, "train", 1, 1);
  const ControlOutcome outcome =
      run_control({&run, 1}, *backend, [&](double done) { progress.advance(done); }).front();
  if (outcome.fault) throw world.explain(outcome.fault);

  const std::string unit = user_privacy_unit(method, epsilon);
  ControlResult result{
      .env = world.name(),
      .epsilon = epsilon,
      .delta = settings.real("delta"),
      .sigma = user_sigma(run),
      .privacy_unit = unit,
      .guarantee =
          fmt::format("Unit {}: {}", unit, unit == "user" ? kUserUnit : "nothing is protected."),
      .note = std::string(trim(kSeededNote)),
      .random_return = outcome.random_return,
      .steps = outcome.steps,
      .users = method.learner == Learner::kActorCritic ? settings.integer("actor_critic.users") : 0,
      .diverged = !outcome.is_ok()};
  if (result.diverged) return result;
  result.mean_return = outcome.games.reward;
  for (const std::string& measure : world.measures())
    result.measures.emplace_back(measure, outcome.games.measures[result.measures.size()]);
  result.activation = activation_name(outcome.policy.net);
  std::vector<Tensor> tensors;
  add_net(tensors, "", outcome.policy.net, outcome.policy.parameters, Numbering::kSequential);
  for (std::size_t i = 0; i < tensors.size(); i += 2)
    result.layers.push_back({tensors[i].values, tensors[i + 1].values});
  if (request.weights_file) write_weights(*request.weights_file, tensors, request, result);
  return result;
}

}  // namespace tacit
