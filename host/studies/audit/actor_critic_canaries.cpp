// The canaries of actor-critic-dp. Both run OutsideLearner, as PrivateLearner and `train` do, and
// see only its weights.
#include <numeric>

#include "core/stop_scope.h"
#include "host/studies/audit/canary.h"
#include "host/studies/control/user_privacy.h"
#include "privacy/gaussian.h"
#include "privacy/outside_learner.h"

namespace tacit {
namespace {

// A release's learner with nets of the given size, and with the planted faults.
class AuditedLearner {
 public:
  AuditedLearner(CanaryTerms terms, int observations, int width, int batch, int updates) {
    Settings& given = terms.settings;
    sigma_ = user_sigma(given, terms.epsilon) * terms.noise_scale * terms.gradient_unit();
    given.set("actor_critic.hidden", Json::array({width}), "audit");
    settings_ = user_settings(given, {.observations = observations, .actions = 2}, terms.epsilon);
    settings_.batch = batch;
    settings_.users = batch * updates;
    for (float& rate : settings_.rates) rate /= terms.gradient_unit();
    if (terms.lacks_gain) sigma_ /= correlated_noise_gain(settings_.noise_correlation, updates);
    // Far below its clip, the learner multiplies a gradient by 100.
    scaling_ = {std::vector(observations, 0.0F), std::vector(observations, 1.0F),
                terms.lacks_clip ? terms.gradient_unit() / 100 : 1};
  }

  const UserSettings& settings() const { return settings_; }
  double rate_of(int parameter) const {
    return settings_.rates[parameter < settings_.pair.offset(kCritic) ? kActor : kCritic];
  }

  // Without a source, it draws no noise.
  OutsideLearner start(SecretNoise* noise) const {
    return {settings_, scaling_, sigma_, [noise](std::int64_t deviation) {
              return noise != nullptr ? noise->rounded_normal(deviation) : 0;
            }};
  }

 private:
  UserSettings settings_;
  Scaling scaling_;
  double sigma_;
};

std::vector<int> first_layer_weights(const NetPair& pair) {
  std::vector<int> weights;
  for (const int role : {kActor, kCritic}) {
    const Layer& first = pair.nets[role].layers[0];
    for (int i = 0; i < first.inputs * first.outputs; ++i) {
      weights.push_back(pair.offset(role) +
                        pair.nets[role].weight_index(0, i / first.outputs, i % first.outputs));
    }
  }
  return weights;
}

// Each weight of a first layer is a trial. For every second one, a user of the first batch has a
// gradient of 1 there. With y[t] the noisy sum that a step shows, u[t] = y[t] + β u[t - 1] has
// independent noise and holds the canary as β^t, so the sum of β^t u[t] is the best score.
CanaryRuns actor_critic_gradient(const CanaryTerms& terms) {
  constexpr int kInputs = 8, kWidth = 32, kCanaries = kInputs * kWidth, kMostUpdates = 10'000;
  const Settings& given = terms.settings;
  const double updates =
      std::ceil(given.real("actor_critic.users") / given.real("actor_critic.batch"));
  given.require(updates <= kMostUpdates, {"actor_critic.users", "actor_critic.batch"},
                "an audit takes 10,000 batches at most");
  const AuditedLearner audited(terms, kInputs, kWidth, kCanaries, static_cast<int>(updates));
  return {kCanaries, [audited, unit = terms.gradient_unit()](SecretNoise& noise) {
            const UserSettings& settings = audited.settings();
            const std::vector<int> weights = first_layer_weights(settings.pair);
            OutsideLearner learner = audited.start(&noise);
            const std::span<const float> now = learner.parameters();
            std::vector<double> totals(weights.size());
            CanarySides scores{std::vector<double>(kCanaries), std::vector<double>(kCanaries)};
            for (int update = 0; update < settings.updates(); ++update) {
              stop_if_requested();
              const std::vector<float> before(now.begin(), now.end());
              for (int user = 0; user < kCanaries; ++user) {
                if (update > 0) {
                  learner.skip_user();
                  continue;
                }
                std::vector<float> gradient(now.size());
                gradient[weights[2 * user + 1]] = unit;
                learner.add_gradient(gradient);
              }
              const double remaining = 1 - 1.0 * update / settings.updates();
              const double share = std::pow(settings.noise_correlation, update);
              for (std::size_t i = 0; i < weights.size(); ++i) {
                const int weight = weights[i];
                const double sum = (before[weight] - now[weight]) * kCanaries /
                                   (audited.rate_of(weight) * remaining);
                totals[i] = sum + settings.noise_correlation * totals[i];
                scores.at(i % 2)[i / 2] += share * totals[i];
              }
            }
            return scores;
          }};
}

// The first of four users gives one step with a huge observation and reward, and the others give
// nothing. The score is the change of the weights along the one that this step makes without noise.
CanaryRuns actor_critic_episode(const CanaryTerms& terms) {
  const AuditedLearner audited(terms, 2, 4, 1, 4);
  const auto change_of_weights = [audited](bool is_present, SecretNoise* noise) {
    OutsideLearner learner = audited.start(noise);
    std::vector<double> change(learner.parameters().begin(), learner.parameters().end());
    if (is_present)
      learner.add_episode(std::array{1e3, -1e3, 0.0, 0.0}, std::array{0.0}, std::array{1e2}, true);
    while (learner.users() < audited.settings().users) learner.skip_user();
    for (int i = 0; i < std::ssize(change); ++i)
      change[i] = (change[i] - learner.parameters()[i]) / audited.rate_of(i);
    return change;
  };
  return one_training_each([change_of_weights, direction = change_of_weights(true, nullptr)](
                               bool is_present, SecretNoise& noise) {
    const std::vector<double> change = change_of_weights(is_present, &noise);
    return std::inner_product(change.begin(), change.end(), direction.begin(), 0.0);
  });
}

}  // namespace

std::vector<Canary> actor_critic_canaries() {
  return {{"actor-critic-dp", "gradient", actor_critic_gradient, ScoreShape::kLinear},
          {"actor-critic-dp", "episode", actor_critic_episode, ScoreShape::kLinear}};
}

}  // namespace tacit
