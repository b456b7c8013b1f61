#include "host/studies/control/user_privacy.h"

#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "core/stop_scope.h"
#include "privacy/gaussian.h"
#include "privacy/outside_learner.h"

namespace tacit {
namespace {

bool has_public_scales(const ControlRun& run) {
  return run.world->facts().scales != nullptr || !run.settings->at("actor_critic.scales").empty();
}

}  // namespace

std::string user_privacy_unit(const Method& method, double epsilon) {
  return method.has_epsilon() && std::isfinite(epsilon) ? "user" : "none";
}

bool measures_scales(const ControlRun& run) {
  const Settings& settings = *run.settings;
  if (!settings.is("actor_critic.scaling", "auto"))
    return settings.is("actor_critic.scaling", "measured");
  return !run.method->has_epsilon() && !has_public_scales(run);
}

bool lacks_scales(const ControlRun& run) {
  return run.method->has_epsilon() && !measures_scales(run) && !has_public_scales(run);
}

std::string scales_notice(const ControlWorld& world) {
  return "note: " + world.name() +
         " has no kScales, so actor-critic-dp takes its observations as they are. Unless "
         "they are of a size near 1, give their sizes there or in actor_critic.scales.";
}

double user_sigma(const Settings& settings, double epsilon) {
  if (std::isinf(epsilon)) return 0;
  settings.require(
      !settings.is("actor_critic.scaling", "measured"), {"actor_critic.scaling"},
      "scales that are measured on episodes would void actor-critic-dp's guarantee; give "
      "public ones in actor_critic.scales");
  const double delta = settings.real("delta");
  // The Gaussian mechanism never fails outright, so the usual delta will do for any number.
  settings.require(
      delta <= 1e-5 || delta * settings.real("actor_critic.users") < 1,
      {"delta", "actor_critic.users"},
      fmt::format("a delta of {:g} would void the guarantee for {} users, since publishing one "
                  "user's episode meets it; set delta well below 1 over their number",
                  delta, settings.integer("actor_critic.users")));
  try {
    return gaussian_sigma(epsilon, delta);
  } catch (const std::domain_error& error) {
    throw InputError(settings.place({"epsilons", "delta"}),
                     fmt::format("ε = {}: {}", epsilon, error.what()));
  }
}

TrainedActorCritic learn_on_host(const ControlRun& run, ControlActorCritic::Task task,
                                 Backend& backend, const OnProgress& on_progress) {
  UserSettings all = task.settings.learner;
  all.key = key_of(secret_word());
  const std::size_t width = all.pair.observations();
  // The noise of one update takes seconds in wide nets.
  const auto draw_noise = [draw = OutsideLearner::secret_draws()](std::int64_t deviation) {
    stop_if_requested();
    return draw(deviation);
  };
  // The kernel has scaled the episodes already.
  OutsideLearner learner(all, {std::vector(width, 0.0F), std::vector(width, 1.0F)}, user_sigma(run),
                         draw_noise);
  task.settings.only_plays = true;
  task.nets = learner.parameters();
  TrainedActorCritic trained;
  trained.curve.resize(all.updates());
  for (int update = 0; update < all.updates() && !trained.fault; ++update) {
    task.settings.learner.users = all.users_in(update);
    task.settings.learner.key = key_of(secret_word());
    const TrainedActorCritic played = std::move(
        run.world
            ->run<ControlActorCritic>(backend, {task}, [&](double /*done*/) { on_progress(0); })
            .front());
    trained.curve[update] = played.curve.front();
    trained.fault = played.fault;
    for (const auto& [observations, actions, rewards, terminated] : played.episodes)
      learner.add_episode(observations, actions, rewards, terminated, stop_if_requested);
    on_progress(1.0 / all.updates());
  }
  trained.nets.assign(task.nets.begin(), task.nets.end());
  return trained;
}

}  // namespace tacit
