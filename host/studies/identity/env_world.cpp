// The identity study in a built-in world or a user's. Agents differ in the world's parameters.
#include <algorithm>

#include "core/key.h"
#include "host/studies/control/runs.h"
#include "host/studies/identity/env_eavesdropper.h"

namespace tacit {
namespace {

class EnvWorld final : public IdentityWorld {
 public:
  explicit EnvWorld(const ControlWorld& world) : world_(world) {}

  StudyTables tables() const override {
    std::vector<std::string> columns = {"env",  "agent",   "penalty",  "lambda",
                                        "seed", "status",  "return",   "random_return",
                                        "auc",  "auc_low", "auc_high", "chance_auc"};
    for (const std::string& column : world_.measure_columns()) columns.push_back(column);
    return {
        columns,
        {curve_columns()},
        {{"agent", "penalty", "lambda"},
         {},
         {"return", "random_return", "auc", "chance_auc"},
         "Cost: each agent's return under its own parameters, beside that of random play.\n"
         "Leak: auc is the chance that an eavesdropper ranks an episode of the agent above one of "
         "a. Guessing gives 0.5, and chance_auc is what a's own fresh episodes got.\n"
         "Failed runs are counted, and enter no mean.\n"}};
  }

  void check(const Settings& settings, std::span<const Hider> hiders) const override {
    check_replay(world_, settings,
                 std::max(reference_updates(settings), settings.integer("dqn.updates")));
    check_eavesdropper(world_, settings);
    world_.env(settings, "a");
    for (const Hider& hider : hiders) {
      world_.env(settings, hider.agent);
      settings.require(
          !hider.is_exact() || world_.facts().has_exact_kl, {"penalties"},
          "the exact penalty needs `float kl(const State& state, int action, int other) "
          "const`, which " +
              world_.name() + " lacks");
    }
  }

  double work(const IdentityRun& run) const override {
    const DqnSettings<ControlEnv> settings = training(run);
    return update_flops(settings) * settings.agent.updates;
  }

  Footprint footprint(const IdentityRun& run) const override {
    const DqnSettings<ControlEnv> settings = training(run);
    const OverheardFloats floats = most_overheard(world_, *run.settings);
    return {std::max(static_cast<double>(job_bytes<ControlPpdqn>(settings)), 32 * floats.kept),
            800 + 80.0 * kCurvePoints + 12 * floats.written, 1.0 * settings.agent.net.parameters};
  }

  void train(ControlWave& wave, std::span<IdentityRun> runs) override {
    const auto at_random = [&](std::size_t i) {
      return random_games(world_, env_of(runs[i]), runs[i].seed);
    };
    wave.play_at_random(at_random);
    wave.find_constants(at_random, [](std::size_t /*i*/) { return true; });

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
      outcome.check(trained.fault,
                    !all_finite(outcome.policy.parameters) || !all_finite(trained.discriminator));
      if (hider == nullptr) runs[i].reference->parameters = trained.agent;
    };
    const auto train = [&] {
      train_agents<ControlDqn, ControlPpdqn, ControlExact>(wave, hider, 1 - kRecordShare, task_of,
                                                           take);
    };
    if (hider != nullptr) return train();
    wave.train_without_constants(
        train, [&](std::size_t i) { return games_for(runs[i], wave.outcomes[i], {}); });
  }

  void play(ControlWave& wave, std::span<IdentityRun> runs) override {
    std::vector<PlainNet> policies_of_a(runs.size());
    wave.play([&](std::size_t i) {
      policies_of_a[i] = policy_of_a(runs[i]);
      return games_for(runs[i], wave.outcomes[i], policies_of_a[i]);
    });
  }

  FinishedRun record(const IdentityRun& run, ControlOutcome& outcome,
                     const Workers& workers) override {
    Reference& reference = *run.reference;
    Overheard overheard;
    if (outcome.is_ok()) {
      if (run.hider == nullptr) reference.mean_steps = outcome.games.steps;
      const PlainNet of_a = policy_of_a(run);
      overheard = overhear(
          world_, run, games_of(world_, world_.env(*run.settings, "a"), of_a, key_of(run.seed), 0),
          games_for(run, outcome, of_a), std::max(outcome.games.steps, reference.mean_steps),
          workers);
      outcome.check(overheard.fault, false);
    }
    Json row = {{"env", world_.name()}};
    if (outcome.is_ok()) {
      if (run.hider == nullptr) reference.chance_leak = overheard.auc.value;
      row.update({{"auc", overheard.auc.value},
                  {"auc_low", overheard.auc.low},
                  {"auc_high", overheard.auc.high},
                  {"chance_auc", reference.chance_leak}});
    }
    notices_.tell(world_, outcome, workers.context);
    FinishedRun finished = record_of(world_, outcome, row);
    finished.files = std::move(overheard.files);
    return finished;
  }

 private:
  ControlEnv env_of(const IdentityRun& run) const {
    return world_.env(*run.settings, run.hider == nullptr ? "a" : run.hider->agent);
  }

  DqnSettings<ControlEnv> training(const IdentityRun& run) const {
    const Settings& settings = *run.settings;
    const auto agent = [&](Key key, int updates) {
      return control_agent(world_, env_of(run), settings, key, settings.real32("dqn.discount"),
                           updates);
    };
    if (run.hider == nullptr) return {agent(key_of(run.seed), reference_updates(settings))};
    DqnSettings<ControlEnv> hiding =
        under_penalty(agent(hider_key(*run.hider, run.seed), settings.integer("dqn.updates")),
                      world_.env(settings, "a"), PolicyKind::kNet, settings, *run.hider);
    hiding.penalty.weight *= kDqnTypicalReward;  // Lambda is in typical rewards.
    return hiding;
  }

  PlainNet policy_of_a(const IdentityRun& run) const {
    return unscaled(training(run).agent.net, run.reference->parameters, run.reference->scaling);
  }

  // The task refers to both policies. Only an agent under the exact penalty consults A's.
  ControlRollout::Task games_for(const IdentityRun& run, const ControlOutcome& outcome,
                                 const PlainNet& of_a) const {
    const DqnSettings<ControlEnv> settings = training(run);
    ControlRollout::Task games = games_of(world_, env_of(run), outcome.policy, settings.agent.key,
                                          run.settings->integer("evaluation.games"));
    if (run.hider != nullptr && run.hider->is_exact()) {
      games.settings.lambda = settings.penalty.weight;
      games.settings.reference = PolicyKind::kNet;
      games.reference = {of_a.parameters};
    }
    return games;
  }

  const ControlWorld& world_;
  FaultNotices notices_;
};

}  // namespace

std::unique_ptr<IdentityWorld> make_env_world(const ControlWorld& world) {
  return std::make_unique<EnvWorld>(world);
}

}  // namespace tacit
