#include "host/control/user_privacy.h"

#include <cmath>

#include <fmt/format.h>

#include "privacy/gaussian.h"

namespace tacit {

std::string user_privacy_unit(const Method& method, double epsilon) {
  return method.has_epsilon() && std::isfinite(epsilon) ? "user" : "none";
}

bool measures_scales(const ControlRun& run) {
  const Settings& settings = *run.settings;
  if (!settings.is("actor_critic.scaling", "auto"))
    return settings.is("actor_critic.scaling", "measured");
  return !run.method->has_epsilon() && run.world->facts().scales == nullptr &&
         settings.at("actor_critic.scales").empty();
}

double user_sigma(const ControlRun& run) {
  if (std::isinf(run.epsilon)) return 0;
  const Settings& settings = *run.settings;
  settings.require(
      !measures_scales(run), {"actor_critic.scaling"},
      "scales that are measured on episodes would void actor-critic-dp's guarantee; give "
      "public ones in actor_critic.scales");
  const double delta = settings.real("delta");
  settings.require(
      delta * settings.real("actor_critic.users") < 1, {"delta", "actor_critic.users"},
      fmt::format("a delta of {:g} would void the guarantee for {} users, since publishing one "
                  "user's episode meets it; set delta well below 1 over their number",
                  delta, settings.integer("actor_critic.users")));
  try {
    return gaussian_sigma(run.epsilon, delta);
  } catch (const std::domain_error& error) {
    throw InputError(settings.place({"epsilons", "delta"}),
                     fmt::format("ε = {}: {}", run.epsilon, error.what()));
  }
}

}  // namespace tacit
