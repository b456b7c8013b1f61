#include "host/studies/reward/guarantee.h"

#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/worlds/finite_world.h"
#include "privacy/gaussian.h"

namespace tacit {
namespace {

std::string voided_by(const Method& method, const Settings& settings) {
  if (method.mechanism == Mechanism::kQFunction) {
    return "the conditions of Wang and Hegde's theorem are not established here";
  }
  const auto find = family_of(method).voided_by;
  return method.has_epsilon() && find != nullptr ? find(settings) : "";
}

const Accountant& accountant_of(const Settings& settings) {
  return find_named(accountants(), to_text(settings.at("accountant")), "accountant", "settings");
}

}  // namespace

std::string privacy_unit(const Method& method) {
  if (method.mechanism == Mechanism::kGradient) return "transition";
  return method.mechanism == Mechanism::kBackup || method.mechanism == Mechanism::kReward ? "reward"
                                                                                          : "none";
}

std::string privacy_unit(const Method& method, const Settings& settings, double epsilon) {
  return std::isinf(epsilon) || !voided_by(method, settings).empty() ? "none"
                                                                     : privacy_unit(method);
}

std::string explain_unit(std::string_view unit) {
  if (unit == "reward") return "ε covers any two rewards within the sensitivity, in L2 distance.";
  if (unit == "transition") {
    return "ε covers one stored transition's gradient, with all others as they are; it does not "
           "cover the reward.";
  }
  return "nothing is protected. A finite ε only sets the noise.";
}

std::string explain_guarantee(const Method& method, const Settings& settings, double epsilon) {
  const std::string unit = privacy_unit(method, settings, epsilon);
  if (unit == "reward") {
    return fmt::format("Unit reward: ε covers any two rewards within an L2 distance of {:g}.",
                       settings.real("sensitivity"));
  }
  if (unit != "none") return fmt::format("Unit {}: {}", unit, explain_unit(unit));
  const std::string cause = std::isinf(epsilon) ? "" : voided_by(method, settings);
  return "Unit none: nothing is protected" + (cause.empty() ? "" : ", since " + cause) + ".";
}

double noise_multiplier(const Method& method, const Settings& settings, double epsilon,
                        const std::string& place) {
  family_of(method).check(settings);
  if (std::isinf(epsilon)) return 0;
  if (!method.has_epsilon()) {
    throw InputError(place, fmt::format("{} adds no noise, so it has no ε but inf", method.name));
  }
  const double delta = settings.real("delta");
  try {
    if (method.mechanism != Mechanism::kGradient) return gaussian_sigma(epsilon, delta);
    return calibrate_sigma(family_of(method).sampling(settings), epsilon, delta,
                           accountant_of(settings));
  } catch (const std::domain_error& error) {
    throw InputError(place, fmt::format("ε = {}: {}", epsilon, error.what()));
  }
}

std::string accountant_fallback(const Method& method, const Settings& settings, double epsilon) {
  if (method.mechanism != Mechanism::kGradient) return {};
  return fallback_of(accountant_of(settings), family_of(method).sampling(settings),
                     noise_multiplier(method, settings, epsilon, "epsilon"),
                     settings.real("delta"));
}

// K Gaussian mechanisms compose exactly to one with sqrt(K) times their sensitivity. DP-SGD's
// sigma is in units of the clip norm, which is its sensitivity.
double noise_scale(const Method& method, const Settings& settings, const FiniteWorld& world) {
  if (method.mechanism == Mechanism::kGradient) return 1;
  const double sensitivity = settings.real("sensitivity");
  if (method.mechanism != Mechanism::kBackup) return sensitivity;
  return sensitivity * world.reward_gain() * std::sqrt(settings.real("vi.sweeps"));
}

}  // namespace tacit
