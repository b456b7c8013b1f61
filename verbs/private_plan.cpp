#include "verbs/private_plan.h"

#include <limits>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "envs/finite/planning.h"
#include "host/base/limits.h"
#include "host/base/text_file.h"
#include "host/data/name_order.h"
#include "host/data/policy_file.h"
#include "host/data/table/spelling.h"
#include "host/worlds/world_contents.h"
#include "irl/reward_space.h"
#include "privacy/grid_noise.h"
#include "verbs/certificate.h"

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
                   fmt::format("the noise would have σ = {:.2g}, and reading a reward may round it "
                               "by {:.2g}. Lower ε, or scale up the rewards and the sensitivity",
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

// The order of a file's rows may follow its rewards, so nothing of that order is kept.
WorldSource without_row_order(const WorldSource& source) {
  if (source.map) return source;
  return {std::nullopt, std::make_shared<const MdpFile>(sorted_by_name(*source.file))};
}

}  // namespace

Certificate certify_reward(const ReleaseRequest& request, const Settings& settings) {
  Certificate certificate = begin_certificate(request.epsilon, settings);
  certificate.sigma = unit_sigma(certificate.epsilon, certificate.delta);
  request.protect.empty() ? certify_table(certificate, request, settings)
                          : certify_weights(certificate, request);
  return certificate;
}

Mdp noisy_world(const WorldSource& source, WorldRules rules, const Certificate& certificate,
                const WithNoise& with_noise) {
  if (certificate.protect.empty()) {
    const Mdp mdp = source.mdp(rules);
    const std::vector<double> rewards = source.rewards(mdp, rules);
    return RewardSpace{mdp, source.form()}.paying(
        with_noise(rewards, std::vector(rewards.size(), certificate.sensitivity)));
  }
  std::vector<double> weights;
  std::vector<double> amounts;
  for (const auto& [name, amount] : certificate.protect) {
    weights.push_back(rules.weights.at(column_key(name)));
    amounts.push_back(amount);
  }
  weights = with_noise(std::move(weights), amounts);
  for (std::size_t i = 0; i < weights.size(); ++i)
    rules.weights.at(column_key(certificate.protect[i].name)) = weights[i];
  return source.mdp(rules);
}

PrivatePlan plan_privately(const WorldSource& source, const WorldRules& rules,
                           const Certificate& certificate, bool writes_q_values) {
  SecretNoise noise;
  const WorldSource sorted = without_row_order(source);
  const Mdp noisy = noisy_world(
      sorted, rules, certificate, [&](std::vector<double> values, std::span<const double> amounts) {
        return with_secret_noise(std::move(values), amounts, unit_sigma_of(certificate), noise);
      });
  const Plan best = value_iteration(noisy);
  const std::vector<double> q_values = q_table(noisy, best.values);

  const Names names = source.names();
  const WorldOrder order = order_by_name(names);
  const std::size_t actions = names.actions.size();
  PrivatePlan plan{Policy(names.states.size()), std::vector<double>(names.states.size() * actions)};
  Policy written;
  for (std::size_t place = 0; place < names.states.size(); ++place) {
    const int state = order.states[place];
    written.push_back(source.written_action(state, order.actions[best.policy[place]]));
    plan.policy[state] = written.back();
    for (std::size_t action = 0; action < actions; ++action)
      plan.q_values[state * actions + order.actions[action]] = q_values[place * actions + action];
  }
  Names sorted_names = names;
  sort_names(sorted_names.states);
  plan.policy_file = format_policy(written, sorted_names);
  sort_names(sorted_names.actions);
  if (writes_q_values) plan.q_values_file = format_q_values(q_values, sorted_names);
  return plan;
}

}  // namespace tacit
