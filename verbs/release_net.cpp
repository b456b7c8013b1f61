// A release from a log with features.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/key.h"
#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/studies/offline/learner.h"
#include "verbs/backend.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/release_logs.h"
#include "verbs/weights_file.h"

namespace tacit {
namespace {

// No estimate would show that a model's policy is worse than the log's, so the count must decide.
void require_users_for_model(const LogLayout& layout, const LogPlan& plan, const Context& context) {
  const double least = 400 * plan.budget.unit_sigma;
  const double enough = 1000 * plan.budget.unit_sigma;
  const auto rounded = [](double users) { return 100 * std::ceil(users / 100); };
  if (layout.is_sequential && plan.noisy_users < least) {
    throw UnusableLog(
        fmt::format("too few users: at this ε, a model of fewer than about {:.0f} can give a "
                    "policy that is far "
                    "worse than the logged one. It takes more users, or a larger ε",
                    rounded(least)));
  }
  if (layout.needs_planning() && plan.noisy_users < enough) {
    notify(context,
           fmt::format("Warning: at this ε, a model of fewer than about {:.0f} users often "
                       "gives a poor policy.",
                       rounded(enough)));
  }
}

void warn_of_scales(const NamedLog& named, const LogLearning& learning, const Context& context) {
  const LogScales& scales = learning.scales();
  if (scales.lost_share > 0) {
    notify(context,
           fmt::format("Warning: about {:.0f}% of the rows were left out, since their action, "
                       "reward, propensity or ending is missing or makes no sense.",
                       std::ceil(100 * scales.lost_share)));
  }
  std::vector<std::string> unused;
  for (int column = 0; column < std::ssize(named.columns); ++column) {
    const auto is_used = [&](const ScaledInput& input) {
      return input.column == column && input.scale < kLargestCell;
    };
    if (std::ranges::none_of(scales.features, is_used))
      unused.push_back(quote(named.columns[column]));
  }
  if (!unused.empty()) {
    notify(context,
           fmt::format("Warning: the policy does not use {}: too few users have a number other "
                       "than 0 there, or share a name.",
                       fmt::join(unused, ", ")));
  }
}

void certify_plan(const LogLearning& learning, Certificate& certificate) {
  const LogPlan& plan = learning.plan();
  certificate.mechanism = "noisy-nets";
  certificate.sigma = plan.budget.unit_sigma;
  certificate.discount = learning.discount();
  certificate.shares = plan.shares.listed();
  certificate.details.insert(certificate.details.end(), {{"sample_rate", plan.sampling.sample_rate},
                                                         {"steps", plan.sampling.steps},
                                                         {"training_sigma", plan.sigma}});
}

// Planning reads only the private model, so it may run on any backend.
void train_in_secret(const NamedLog& named, LogLearning& learning, SecretNoise& noise,
                     const Context& context) {
  const bool plans = named.log.layout.needs_planning();
  const auto steps = static_cast<double>(learning.plan().sampling.steps);
  const double for_planning = plans ? steps / 5 : 0;
  const PackedLog packed(named.log, learning.scales());
  FittedNets nets(learning.fit_task(packed, key_of(noise.word())));
  Progress progress(context, "train", steps + for_planning, 0);
  nets.fit(
      learning.plan().training, noise,
      [&](std::int64_t deviation) { return noise.rounded_normal(deviation); },
      [&] { progress.advance(1); });
  learning.take_fit(nets);
  if (!plans) return;
  const ModelPpo::Task task = learning.plan_task(nets, key_of(noise.word()));
  const auto advance = [&](double done) { progress.advance(done * for_planning); };
  learning.take_plan(task, choose_backend(context)->run<ModelPpo>({task}, advance)[0]);
}

}  // namespace

void release_net(const NamedLog& named, LogRelease& release) {
  LogReleaseResult& result = release.result;
  Certificate& certificate = result.certificate;
  const LogLayout& layout = named.log.layout;
  SecretNoise noise;
  LogLearning learning(named.log, named.log.all_users(), log_settings_of(release.settings),
                       certificate.epsilon, certificate.delta, noise);
  require_users_for_model(layout, learning.plan(), release.context);
  warn_of_scales(named, learning, release.context);
  train_in_secret(named, learning, noise, release.context);
  const PlainNet policy = plain_net_of(learning.policy(), learning.scales());
  if (!all_finite(policy.parameters)) throw UnusableLog("training diverged; lower plan.rate");

  certify_plan(learning, certificate);
  if (const auto constant = learning.policy().constant) {
    const std::string name(named.log.names[*learning.scales().actions[*constant].name]);
    certificate.details.emplace_back("constant_action", name);
    result.summary = fmt::format(
        "The policy always takes {}, since the features showed no gain over "
        "that. ",
        quote(name));
  }
  release.state_worth(learning.worth(), learning.plan().noisy_users, learning.plan().holds_out,
                      layout.has_propensity ? "" : "the logged actions were chosen at random");
  Json about = describe_inputs(named, learning.scales());
  about.update(describe_trainer(find_named(offline_methods(), "logs", "method", ""),
                                release.settings, certificate.epsilon));
  about["certificate"] = as_json(certificate);
  result.layers = layers_of(policy);
  result.metadata = weights_metadata(policy, about).dump();
  certify_policy(certificate, weights_bytes(policy, about), release.request.out, kPolicyWeights);
}

}  // namespace tacit
