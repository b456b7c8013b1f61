#include "tacit/release.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/json_forms.h"
#include "api/world.h"
#include "host/base/build.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/progress.h"
#include "host/input/policy_file.h"
#include "host/reward/guarantee.h"
#include "privacy/gaussian.h"
#include "privacy/release.h"

namespace tacit {
namespace {

// It speaks of the true reward, so it is a notice, and never goes into the folder.
std::string coverage(const FiniteWorld& world, double epsilon, double sigma,
                     const Settings& settings) {
  const double sensitivity = settings.real("sensitivity");
  const char* part =
      world.source.map ? "one tile's reward" : "the expected reward of one state and action";
  std::string text = fmt::format(
      "ε = {:g} covers any two rewards within the sensitivity, an L2 distance of {:g}: a change to "
      "{} by {:g}, or to four of them by {:g} each. The dynamics, the starts and the terminal "
      "states count as public.\n",
      epsilon, sensitivity, part, sensitivity, sensitivity / 2);
  const auto [least, most] = std::minmax_element(world.rewards.begin(), world.rewards.end());
  const double range = *most - *least;
  if (range > sensitivity) {
    text += fmt::format(
        "It does not cover this world's own range. Moving {} from the least to the most is a "
        "change of {:.4g}, for which ε is about {:.3g}. To cover that, give --sensitivity {:g}.\n",
        part, range, gaussian_epsilon(sigma / range, settings.real("delta")), range);
  }
  return text +
         "Releases add up: each one of this reward spends its ε and δ again, and so does one that "
         "you look at and discard. Tuning on the real reward spends ε too.";
}

}  // namespace

Json as_json(const Certificate& certificate) {
  return {{"epsilon", certificate.epsilon},           {"delta", certificate.delta},
          {"privacy_unit", certificate.privacy_unit}, {"sensitivity", certificate.sensitivity},
          {"neighbours", certificate.neighbours},     {"public", certificate.public_parts},
          {"mechanism", certificate.mechanism},       {"sigma", certificate.sigma},
          {"discount", certificate.discount},         {"version", certificate.version}};
}

ReleaseResult release(const ReleaseRequest& request, const Context& context) {
  Settings settings = settings_for(request.world, request.settings);
  settings.set("sensitivity", request.sensitivity,
               fmt::format("--sensitivity {}", request.sensitivity));
  const double epsilon = epsilon_of(request.epsilon);
  if (std::isinf(epsilon)) throw InputError("--epsilon inf", "a release needs a finite ε");
  if (request.out) require_empty_folder("--out", *request.out);
  const auto world = solve(request.world, settings);
  check_backend(context);

  const Method& method = find_named(methods(), "vi-reward-noise", "method", "release");
  const double sigma = noise_multiplier(method, settings, epsilon, "--epsilon") *
                       noise_scale(method, settings, *world);
  notify(context, coverage(*world, epsilon, sigma, settings));
  context.stop.throw_if_requested();
  ReleaseResult result{
      {.epsilon = epsilon,
       .delta = settings.real("delta"),
       .privacy_unit = "reward",
       .sensitivity = request.sensitivity,
       .neighbours = fmt::format("{}, within the sensitivity in L2 distance",
                                 world->source.map ? "rewards per state entered"
                                                   : "expected rewards per state and action"),
       .public_parts = "the dynamics, the starts, the terminal states and the discount",
       .mechanism = std::string(method.name),
       .sigma = sigma,
       .discount = settings.real("discount"),
       .version = version()},
      release_policy(world->space, world->rewards, sigma)};
  result.policy.resize(world->names.states.size());
  if (!request.out) return result;
  // A policy is never there without its certificate.
  const std::filesystem::path out = *request.out;
  write_file(out / "certificate.json", as_json(result.certificate).dump(2) + "\n");
  write_file(out / "policy.csv", format_policy(result.policy, world->names));
  return result;
}

}  // namespace tacit
