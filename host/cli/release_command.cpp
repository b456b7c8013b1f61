// tacit release.
#include <algorithm>
#include <cmath>
#include <iostream>

#include <fmt/format.h>

#include "host/accounting/gaussian.h"
#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/policy_file.h"
#include "host/results/build.h"
#include "host/results/files.h"
#include "host/results/table.h"
#include "host/reward/guarantee.h"
#include "host/reward/release.h"

namespace tacit {
namespace {

// It speaks of the true reward, so it goes to the terminal and never into the folder.
std::string coverage(const World& world, double epsilon, double sigma, const Settings& settings) {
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
        "change "
        "of {:.4g}, for which ε is about {:.3g}. To cover that, give --sensitivity {:g}.\n",
        part, range, gaussian_epsilon(sigma / range, settings.real("delta")), range);
  }
  return text +
         "Releases add up: each one of this reward spends its ε and δ again, and so does one that "
         "you look at and discard. Tuning on the real reward spends ε too.\n";
}

}  // namespace

int run_release_command(const ReleaseFlags& flags) {
  const Settings settings = world_settings(flags.world, flags.privacy);
  const double epsilon = parse_epsilon(flags.privacy.epsilon.value_or("inf"));
  if (std::isinf(epsilon)) throw InputError("--epsilon inf", "a release needs a finite ε");
  const std::filesystem::path out = flags.out;
  require_empty_folder("--out", out);
  const auto world = load_world(flags.world, settings);
  check_host_backend(flags.compute);
  const Method& method = find_named(methods(), "vi-reward-noise", "method", "release");
  const double sigma = noise_multiplier(method, settings, epsilon, "--epsilon") *
                       noise_scale(method, settings, *world);
  std::cerr << wrapped(coverage(*world, epsilon, sigma, settings));

  Json certificate = {
      {"epsilon", epsilon},
      {"delta", settings.at("delta")},
      {"privacy_unit", "reward"},
      {"sensitivity", settings.at("sensitivity")},
      {"neighbours", world->source.map
                         ? "rewards per state entered, within the sensitivity in L2 distance"
                         : "expected rewards per state and action, within the sensitivity in L2 "
                           "distance"},
      {"public", "the dynamics, the starts, the terminal states and the discount"},
      {"mechanism", method.name},
      {"sigma", sigma},
      {"discount", settings.at("discount")},
      {"version", version()}};
  const std::string policy = format_policy(release_policy(*world, sigma), world->names);
  // A policy is never there without its certificate.
  write_file(out / "certificate.json", dump(certificate, 2) + "\n");
  write_file(out / "policy.csv", policy);

  certificate["out"] = flags.out;
  flags.compute.json ? print_json(certificate) : print(format_fields(certificate));
  return 0;
}

}  // namespace tacit
