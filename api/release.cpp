#include "tacit/release.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/backend.h"
#include "api/certificate.h"
#include "api/json_forms.h"
#include "api/world.h"
#include "core/stop_scope.h"
#include "host/base/limits.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/base/text_file.h"
#include "host/input/csv.h"
#include "host/input/name_order.h"
#include "host/input/policy_file.h"
#include "host/input/release_folder.h"
#include "irl/chance.h"
#include "privacy/gaussian.h"
#include "privacy/secret_noise.h"

namespace tacit {
namespace {

// The rounding of the largest reward that tacit reads. A floor that followed the true reward would
// give its size away.
constexpr double kLeastSigma = kMaxReward * std::numeric_limits<double>::epsilon();

constexpr const char* kPublicWorld =
    "the dynamics, the starts, the terminal states and the discount";

void require_noise(double sigma, double epsilon, const std::string& flag) {
  if (sigma >= kLeastSigma) return;
  throw InputError(fmt::format("--epsilon {} {}", epsilon, flag),
                   fmt::format("the noise would have σ = {:.2g}, and rounding can swallow any "
                               "below {:.2g}. Lower ε, or scale up the rewards and the sensitivity",
                               sigma, kLeastSigma));
}

void certify_table(Certificate& certificate, const ReleaseRequest& request, Settings settings) {
  const std::string flag = fmt::format("--sensitivity {}", request.sensitivity);
  settings.set("sensitivity", request.sensitivity, flag);
  certificate.sigma *= request.sensitivity;
  require_noise(certificate.sigma, certificate.epsilon, flag);
  certificate.privacy_unit = "reward";
  certificate.sensitivity = request.sensitivity;
  certificate.neighbours =
      fmt::format("{}, within the sensitivity in L2 distance",
                  request.world.contents().source.map ? "rewards per state entered"
                                                      : "expected rewards per state and action");
  certificate.public_parts = kPublicWorld;
  certificate.mechanism = "vi-reward-noise";
}

void certify_weights(Certificate& certificate, const ReleaseRequest& request) {
  if (request.sensitivity != 0)
    throw InputError("--protect", "it takes the place of --sensitivity");
  const WorldSource& source = request.world.contents().source;
  std::set<std::size_t> parts;
  std::vector<std::string> terms;
  for (const auto& [given, amount] : request.protect) {
    const std::string flag = fmt::format("--protect {}={}", valid_text(given), amount);
    const std::size_t part = source.part_named(given, flag);
    if (!parts.insert(part).second) throw InputError(flag, "this part is named twice");
    if (!(amount > 0 && amount <= kMaxReward))
      throw InputError(flag, "an amount is above 0 and at most 1e9");
    require_noise(certificate.sigma * amount, certificate.epsilon, flag);
    certificate.protect.push_back({source.parts()[part], amount});
    terms.push_back(fmt::format("(change of {} / {})²", source.parts()[part], amount));
  }
  certificate.privacy_unit = "weights";
  certificate.sensitivity = 1;
  certificate.neighbours = fmt::format("weights with {} ≤ 1", fmt::join(terms, " + "));
  certificate.public_parts =
      fmt::format("the other weights, the columns of the reward, {}", kPublicWorld);
  certificate.mechanism = "vi-weight-noise";
}

// From the request alone, and so is every refusal.
Certificate certify(const ReleaseRequest& request, const Settings& settings) {
  Certificate certificate = begin_certificate(request.epsilon, settings);
  certificate.sigma = unit_sigma(certificate.epsilon, certificate.delta);
  request.protect.empty() ? certify_table(certificate, request, settings)
                          : certify_weights(certificate, request);
  return certificate;
}

// The best policy for the noisy reward. It depends on what the certificate protects through
// `with_noise(values, sigma)` alone.
template <class WithNoise>
Policy plan_under_noise(const WorldSource& source, WorldRules rules, const Certificate& certificate,
                        WithNoise with_noise) {
  if (certificate.protect.empty()) {
    const Mdp mdp = source.mdp(rules);
    const std::vector<double> noisy = with_noise(source.rewards(mdp, rules), certificate.sigma);
    return value_iteration(RewardSpace{mdp, source.form()}.paying(noisy)).policy;
  }
  const std::vector<double> noise =
      with_noise(std::vector<double>(certificate.protect.size()), certificate.sigma);
  auto own = noise.begin();
  for (const auto& [name, amount] : certificate.protect)
    rules.weights.at(column_key(name)) += amount * *own++;
  return value_iteration(source.mdp(rules)).policy;
}

const char* unit_of_reward(const WorldSource& source) {
  return source.map ? "one tile's reward" : "the expected reward of one state and action";
}

std::string table_coverage(const Certificate& certificate, const WorldSource& source) {
  return fmt::format(
      "ε = {0:g} covers any two rewards within the sensitivity, an L2 distance of {1:g}: a change "
      "to {2} by {1:g}, or to four of them by {3:g} each. The dynamics, the starts and the "
      "terminal states count as public.\nEach reward gets noise with σ = {4:.3g}, and the policy "
      "may be useless if rewards differ by less.",
      certificate.epsilon, certificate.sensitivity, unit_of_reward(source),
      certificate.sensitivity / 2, certificate.sigma);
}

std::string weights_coverage(const Certificate& certificate) {
  std::vector<std::string> changes;
  std::vector<std::string> noises;
  for (const auto& [name, amount] : certificate.protect) {
    changes.push_back(fmt::format("of {} by {:g}", name, amount));
    noises.push_back(fmt::format("{:.3g} on {}", certificate.sigma * amount, name));
  }
  const double count = std::ssize(changes);
  return fmt::format(
      "ε = {:g} covers a change {}{}. All else of the reward counts as public, and the policy may "
      "give it away.\nThe noise has σ = {}, and may make the policy useless.",
      certificate.epsilon, fmt::join(changes, ", or "),
      count == 1 ? ""
                 : fmt::format(", or of all at once by {:.2f} times as much",
                               std::floor(100 / std::sqrt(count)) / 100),
      fmt::join(noises, " and "));
}

std::string coverage(const Certificate& certificate, const WorldSource& source) {
  return (certificate.protect.empty() ? table_coverage(certificate, source)
                                      : weights_coverage(certificate)) +
         " To see that beforehand, run this command on a public stand-in for the reward, with "
         "--preview in place of --out.\nReleases add up: each one of this reward spends its ε and "
         "δ again, and so does one that you look at and discard. Tuning on the real reward spends "
         "ε too.";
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
  if (const double range = *most - *least;
      certificate.protect.empty() && range > certificate.sensitivity) {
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

// It must not call solve(), which plans on the true reward.
ReleaseResult release(const ReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  ReleaseResult result{certify(request, settings), {}};
  if (request.out) require_room_for_release(*request.out);
  check_backend(context);
  const WorldSource& given = request.world.contents().source;
  if (given.file) {
    for (const std::string& warning : given.file->warnings) notify(context, warning);
  }
  notify(context, coverage(result.certificate, given));
  context.stop.throw_if_requested();

  const WorldSource sorted = without_row_order(given);
  const Policy policy =
      plan_under_noise(sorted, world_rules(settings), result.certificate, with_secret_noise);

  const Names names = given.names();
  const WorldOrder order = order_by_name(names);
  result.policy.resize(names.states.size());
  Names sorted_names = names;
  sort_names(sorted_names.states);
  Policy written;
  for (std::size_t place = 0; place < names.states.size(); ++place) {
    const int state = order.states[place];
    written.push_back(given.written_action(state, order.actions[policy[place]]));
    result.policy[state] = written.back();
  }
  certify_policy(result.certificate, format_policy(written, sorted_names), request.out);
  return result;
}

ReleasePreview preview_release(const ReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  const Certificate certificate = certify(request, settings);
  check_backend(context);
  const auto world = solve(request.world, settings, context);
  const WorldRules rules = world_rules(settings);

  std::vector<double> returns(std::clamp(200'000 / world->mdp.states(), 20, 200));
  Progress progress(context, "preview", static_cast<double>(returns.size()), returns.size());
  run_parallel(returns.size(), thread_count(context), [&](std::size_t draw) {
    const auto with_noise = [&](std::vector<double> values, double sigma) {
      return with_seeded_noise(std::move(values), sigma,
                               {{}, Purpose::kRewardNoise, static_cast<int>(draw)});
    };
    returns[draw] =
        world->return_of({plan_under_noise(world->source, rules, certificate, with_noise)});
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
