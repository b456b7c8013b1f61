#include "tacit/release.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/json_forms.h"
#include "api/world.h"
#include "host/base/build.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/limits.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/input/name_order.h"
#include "host/input/policy_file.h"
#include "host/reward/guarantee.h"
#include "privacy/gaussian.h"
#include "privacy/release.h"

namespace tacit {
namespace {

constexpr double kLargestDelta = 0.01;
// The rounding of the largest reward that tacit reads. A floor that followed the true reward would
// give its size away.
constexpr double kLeastSigma = kMaxReward * std::numeric_limits<double>::epsilon();

// From the request alone, and so is every refusal.
Certificate certify(const ReleaseRequest& request, Settings& settings) {
  const std::string sensitivity = fmt::format("--sensitivity {}", request.sensitivity);
  settings.set("sensitivity", request.sensitivity, sensitivity);
  const double epsilon = epsilon_of(request.epsilon);
  if (std::isinf(epsilon)) throw InputError("--epsilon inf", "a release needs a finite ε");
  settings.require(settings.real("delta") <= kLargestDelta, {"delta"},
                   fmt::format("δ is the chance that the guarantee may fail outright, so a release "
                               "takes {} at most; 1e-5 is usual",
                               kLargestDelta));
  const Method& method = find_named(methods(), "vi-reward-noise", "method", "release");
  const double sigma =
      noise_multiplier(method, settings, epsilon, "--epsilon") * request.sensitivity;
  if (sigma < kLeastSigma) {
    throw InputError(
        fmt::format("--epsilon {} {}", epsilon, sensitivity),
        fmt::format("the noise would have σ = {:.2g}, and rounding can swallow any "
                    "below {:.2g}. Lower ε, or scale up the rewards and the sensitivity",
                    sigma, kLeastSigma));
  }
  return {.epsilon = epsilon,
          .delta = settings.real("delta"),
          .privacy_unit = "reward",
          .sensitivity = request.sensitivity,
          .neighbours = fmt::format("{}, within the sensitivity in L2 distance",
                                    request.world.contents().source.map
                                        ? "rewards per state entered"
                                        : "expected rewards per state and action"),
          .public_parts = "the dynamics, the starts, the terminal states and the discount",
          .mechanism = std::string(method.name),
          .sigma = sigma,
          .discount = settings.real("discount"),
          .version = version()};
}

const char* unit_of_reward(const WorldSource& source) {
  return source.map ? "one tile's reward" : "the expected reward of one state and action";
}

std::string coverage(const Certificate& certificate, const WorldSource& source) {
  return fmt::format(
      "ε = {0:g} covers any two rewards within the sensitivity, an L2 distance of {1:g}: a change "
      "to {2} by {1:g}, or to four of them by {3:g} each. The dynamics, the starts and the "
      "terminal states count as public.\nEach reward gets noise with σ = {4:.3g}, and the policy "
      "may be useless if rewards differ by less. To see that beforehand, run this command on a "
      "public stand-in for the reward, with --preview in place of --out.\nReleases add up: each "
      "one of this reward spends its ε and δ again, and so does one that you look at and discard. "
      "Tuning on the real reward spends ε too.",
      certificate.epsilon, certificate.sensitivity, unit_of_reward(source),
      certificate.sensitivity / 2, certificate.sigma);
}

// The order of a file's rows may follow its rewards, so nothing of that order is kept.
WorldSource without_row_order(const WorldSource& source) {
  if (source.map) return source;
  return {std::nullopt, std::make_shared<const MdpFile>(sorted_by_name(*source.file))};
}

std::string preview_summary(const ReleasePreview& preview, const Certificate& certificate,
                            const FiniteWorld& world) {
  std::string text =
      "--preview declares this reward public: these figures are not private, and nothing is "
      "written.\n";
  const auto [least, most] = std::minmax_element(world.rewards.begin(), world.rewards.end());
  if (const double range = *most - *least; range > certificate.sensitivity) {
    text += fmt::format(
        "The sensitivity does not cover this reward's range. Moving {} from the least to the most "
        "is a change of {:.4g}, for which ε is about {:.3g}.\n",
        unit_of_reward(world.source), range,
        gaussian_epsilon(certificate.sigma / range, certificate.delta));
  }
  const double kept = preview.normalized_return;
  if (std::isnan(kept)) return text + "Every policy has the same return here.";
  if (kept <= 0)
    return text + "A release would be useless: on average it does no better than random play.";
  return text + fmt::format(
                    "A release would keep {:.0f}% of the gain from random play to the "
                    "optimum, on average{}.",
                    100 * kept,
                    preview.low_return <= preview.random_return
                        ? ", and some would do no better than random play"
                        : "");
}

}  // namespace

Json as_json(const Certificate& certificate) {
  return {{"epsilon", certificate.epsilon},           {"delta", certificate.delta},
          {"privacy_unit", certificate.privacy_unit}, {"sensitivity", certificate.sensitivity},
          {"neighbours", certificate.neighbours},     {"public", certificate.public_parts},
          {"mechanism", certificate.mechanism},       {"sigma", certificate.sigma},
          {"discount", certificate.discount},         {"version", certificate.version}};
}

// It must not call solve(), which plans on the true reward.
ReleaseResult release(const ReleaseRequest& request, const Context& context) {
  Settings settings = settings_for(request.world, request.settings);
  ReleaseResult result{certify(request, settings), {}};
  if (request.out) require_empty_folder("--out", *request.out);
  check_backend(context);
  const WorldSource& given = request.world.contents().source;
  notify(context, coverage(result.certificate, given));
  context.stop.throw_if_requested();

  const WorldSource sorted = without_row_order(given);
  const LakeRules rules = lake_rules(settings);
  const Mdp mdp = sorted.mdp(rules);
  const Policy policy =
      release_policy({mdp, sorted.form()}, sorted.rewards(rules), result.certificate.sigma);

  const Names names = given.names();
  const WorldOrder order = order_by_name(names);
  result.policy.resize(names.states.size());
  for (std::size_t place = 0; place < names.states.size(); ++place)
    result.policy[order.states[place]] = order.actions[policy[place]];
  if (!request.out) return result;
  // A policy is never there without its certificate.
  const std::filesystem::path out = *request.out;
  write_file(out / "certificate.json", as_json(result.certificate).dump(2) + "\n");
  write_file(out / "policy.csv", format_policy(policy, sorted.names()));
  return result;
}

ReleasePreview preview_release(const ReleaseRequest& request, const Context& context) {
  Settings settings = settings_for(request.world, request.settings);
  const Certificate certificate = certify(request, settings);
  check_backend(context);
  const auto world = solve(request.world, settings);

  std::vector<double> returns(std::clamp(200'000 / world->mdp.states(), 20, 200));
  Progress progress(context, "preview", static_cast<double>(returns.size()), returns.size());
  run_parallel(returns.size(), thread_count(context), [&](std::size_t draw) {
    returns[draw] = world->return_of({rehearse_release(world->space, world->rewards,
                                                       certificate.sigma, static_cast<int>(draw))});
    progress.advance(1, 1);
  });
  std::sort(returns.begin(), returns.end());
  const int count = static_cast<int>(returns.size());
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / count;
  ReleasePreview preview{.sigma = certificate.sigma,
                         .releases = count,
                         .mean_return = mean,
                         .low_return = returns[count / 20],
                         .high_return = returns[count - 1 - count / 20],
                         .optimal_return = world->optimal_return,
                         .random_return = world->random_return,
                         .normalized_return = world->normalized(mean)};
  preview.summary = preview_summary(preview, certificate, *world);
  return preview;
}

}  // namespace tacit
