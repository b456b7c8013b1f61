#include "host/studies/control/user_privacy.h"

#include <cmath>

#include <fmt/format.h>

#include "privacy/gaussian.h"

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

}  // namespace tacit
