// The identity study's agents as DQN, which hides behind A's own net.
#include <algorithm>

#include "core/key.h"
#include "host/studies/identity/env_learner.h"

namespace tacit {
namespace {

class DqnEnvLearner final : public EnvLearner {
 public:
  explicit DqnEnvLearner(const ControlWorld& world) : world_(world) {}

  void check(const Settings& settings, std::span<const Hider> hiders) const override {
    check_replay(world_, settings,
                 std::max(reference_updates(settings), settings.integer("dqn.updates")));
    for (const Hider& hider : hiders) {
      settings.require(
          !hider.is_exact() || world_.facts().has_exact_kl, {"penalties"},
          "the exact penalty needs `float kl(const State& state, int action, int other) "
          "const`, which " +
              world_.name() + " lacks");
    }
  }

  LearnerCost cost(const IdentityRun& run) const override {
    const DqnSettings<ControlEnv> settings = training(run);
    return {update_flops(settings) * settings.agent.updates, 1.0 * settings.agent.net.parameters, 0,
            static_cast<double>(job_bytes<ControlPpdqn>(settings))};
  }

  void train(ControlWave& wave, std::span<IdentityRun> runs) const override {
    const Hider* hider = runs.front().hider;
    const auto task_of = [&](std::size_t i) {
      Reference& reference = *runs[i].reference;
      ControlOutcome& outcome = wave.outcomes[i];
      if (hider == nullptr) {
        reference.scaling = outcome.measured;
        return ControlDqn::Task{training(runs[i]), {}, dqn_scaling(outcome.measured)};
      }
      // A hider has A's scales for observations, and its own for the reward. A constant comes off
      // its reward only if one came off A's.
      Scaling scaling = reference.scaling;
      if (scaling.reward_constant.steps > 0) outcome.take_centred();
      scaling.reward_factor = outcome.measured.reward_factor;
      scaling.reward_constant = outcome.measured.reward_constant;
      return ControlDqn::Task{training(runs[i]), reference.policy(), dqn_scaling(scaling)};
    };
    const auto take = [&](std::size_t i, const ControlDqn::Task& task, const TrainedDqn& trained) {
      ControlOutcome& outcome = wave.outcomes[i];
      take_dqn(outcome, task, trained);
      outcome.check(trained.fault, outcome.has_diverged() || !all_finite(trained.discriminator));
      if (hider == nullptr) runs[i].reference->parameters = trained.agent;
    };
    const auto train = [&] {
      train_agents<ControlDqn, ControlPpdqn, ControlExact>(wave, hider, 1 - kRecordShare, task_of,
                                                           take);
    };
    if (hider != nullptr) return train();
    wave.train_without_constants(
        train, [&](std::size_t i) { return games(runs[i], wave.outcomes[i].policy, {}); });
  }

  // Only an agent under the exact penalty consults A's policy.
  ControlRollout::Task games(const IdentityRun& run, const PlainNet& policy,
                             TableRows rows) const override {
    const DqnSettings<ControlEnv> settings = training(run);
    ControlRollout::Task task =
        games_of(world_, world_.env(*run.settings, run.agent(), rows), policy, settings.agent.key,
                 run.settings->integer("evaluation.games"));
    if (run.hider != nullptr && run.hider->is_exact()) {
      task.settings.lambda = settings.penalty.weight;
      task.settings.reference = PolicyKind::kNet;
      task.reference = {run.reference->plain.parameters};
    }
    return task;
  }

 private:
  DqnSettings<ControlEnv> training(const IdentityRun& run) const {
    const Settings& settings = *run.settings;
    const auto agent = [&](Key key, int updates) {
      return control_agent(world_, world_.env(settings, run.agent()), settings, key,
                           settings.real32("dqn.discount"), updates);
    };
    if (run.hider == nullptr) return {agent(key_of(run.seed), reference_updates(settings))};
    DqnSettings<ControlEnv> hiding =
        under_penalty(agent(hider_key(*run.hider, run.seed), settings.integer("dqn.updates")),
                      world_.env(settings, "a"), PolicyKind::kNet, settings, *run.hider);
    hiding.penalty.weight *= kDqnTypicalReward;  // Lambda is in typical rewards.
    return hiding;
  }

  const ControlWorld& world_;
};

}  // namespace

std::unique_ptr<EnvLearner> make_dqn_learner(const ControlWorld& world) {
  return std::make_unique<DqnEnvLearner>(world);
}

}  // namespace tacit
