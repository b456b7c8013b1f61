// The identity study's agents as PPO, which hides behind episodes of A. Every agent draws its
// actions, since a policy without chance cannot match a recording that has some.
#include <algorithm>

#include "core/key.h"
#include "host/studies/identity/env_learner.h"

namespace tacit {
namespace {

ViewHistory history_of(const ControlWorld& world, const Settings& settings) {
  return {world.sizes().overheard(), settings.integer("history")};
}

int history_inputs(const ViewHistory& history) { return history.changes > 0 ? history.rows() : 0; }

Key key_of_run(const IdentityRun& run) {
  return run.hider == nullptr ? key_of(run.seed) : hider_key(*run.hider, run.seed);
}

ControlPpo::Task plain_task(const ControlWorld& world, const IdentityRun& run,
                            const Scaling& measured, int added_inputs) {
  return ppo_task(world.env(*run.settings, run.agent()), *run.settings, key_of_run(run),
                  run.settings->real("ppo.discount"), measured, added_inputs);
}

// Without A's examples.
ControlHidingPpo::Task hiding_task(const ControlWorld& world, const IdentityRun& run,
                                   const Scaling& measured) {
  const Settings& settings = *run.settings;
  const ViewHistory history = history_of(world, settings);
  ControlPpo::Task plain = plain_task(world, run, measured, history_inputs(history));
  const double lambda = run.hider->lambda;
  const auto kept = static_cast<float>(settings.flag("penalty.normalize") ? 1 / (1 + lambda) : 1);
  const float typical_reward = plain.scaling.reward_factor / measured.reward_factor;
  plain.scaling.reward_factor *= kept;
  const int inputs = run.hider->penalty == "transition" ? history.rows() : history.present_rows();
  const RecordingPenalty penalty{
      .history = history,
      .discriminator = {inputs, settings.widths("ppo.discriminator_hidden"), 1, Activation::kRelu},
      .rate = settings.real32("ppo.discriminator_rate"),
      .bound = settings.real32("discriminator.bound"),
      .weight = static_cast<float>(lambda) * kept * typical_reward,
      .steps = settings.integer("ppo.discriminator_steps"),
      .passes = divide_up(settings.integer("ppo.discriminator_batch"), kPpoColumns)};
  return {{plain.settings, penalty}, plain.scaling};
}

void take_hider(ControlOutcome& outcome, const ControlHidingPpo::Task& task,
                const TrainedHider& trained) {
  // The history has scales of its own, and so the nets take its rows as they are.
  Scaling scaling = task.scaling;
  for (const int inputs :
       {task.settings.env.sizes.observations, task.settings.pair.observations()}) {
    scaling.centres.resize(inputs, 0);
    scaling.factors.resize(inputs, 1);
  }
  take_ppo(outcome, {task.settings, scaling}, trained);
  outcome.policy.samples = true;
  if (history_inputs(task.settings.penalty.history) > 0) {
    outcome.policy.history = task.settings.penalty.history;
    outcome.policy.view_scales.assign(task.view_scales.begin(), task.view_scales.end());
  }
  outcome.check(trained.fault, outcome.has_diverged() || !all_finite(trained.discriminator));
}

class PpoEnvLearner final : public EnvLearner {
 public:
  explicit PpoEnvLearner(const ControlWorld& world) : world_(world) {}

  void check(const Settings& settings, std::span<const Hider> hiders) const override {
    check_ppo_rounds(settings,
                     world_.sizes().observations + 2 * history_of(world_, settings).rows(),
                     world_.sizes());
    settings.require(std::ranges::none_of(hiders, &Hider::is_exact), {"penalties"},
                     "the exact penalty is for dqn, and the learner here is ppo");
  }

  LearnerCost cost(const IdentityRun& run) const override {
    if (run.hider == nullptr) {
      const ControlPpo::Settings settings = plain_task(world_, run, {}, 0).settings;
      LearnerCost cost = control_ppo_cost(settings);
      cost.memory_bytes = static_cast<double>(job_bytes<ControlPpo>(settings));
      return cost;
    }
    const ControlHidingPpo::Settings settings = hiding_ppo_settings(world_, run);
    const RecordingPenalty& penalty = settings.penalty;
    LearnerCost cost = control_ppo_cost(settings);
    cost.work += 6.0 * settings.rounds * penalty.steps * penalty.passes * kPpoColumns *
                 penalty.discriminator.forward_products();
    cost.memory_bytes = static_cast<double>(job_bytes<ControlHidingPpo>(settings));
    return cost;
  }

  void train(ControlWave& wave, std::span<IdentityRun> runs) const override {
    wave.train_without_constants(
        [&] { runs.front().hider == nullptr ? train_a(wave, runs) : train_hiders(wave, runs); },
        [&](std::size_t i) { return games(runs[i], wave.outcomes[i].policy, {}); });
  }

  ControlRollout::Task games(const IdentityRun& run, const PlainNet& policy,
                             TableRows rows) const override {
    return games_of(world_, world_.env(*run.settings, run.agent(), rows), policy, key_of_run(run),
                    run.settings->integer("evaluation.games"));
  }

 private:
  void train_a(ControlWave& wave, std::span<IdentityRun> runs) const {
    wave.stage<ControlPpo>(
        1 - kRecordShare,
        [&](std::size_t i) { return plain_task(world_, runs[i], wave.outcomes[i].measured, 0); },
        [&](std::size_t i, const ControlPpo::Task& task, const TrainedPpo& trained) {
          ControlOutcome& outcome = wave.outcomes[i];
          take_ppo(outcome, task, trained);
          outcome.policy.samples = true;
          outcome.check(trained.fault, outcome.has_diverged());
        });
  }

  void train_hiders(ControlWave& wave, std::span<IdentityRun> runs) const {
    const auto task_of = [&](std::size_t i) {
      const HistoryExamples& of_a = *runs[i].reference->examples;
      ControlHidingPpo::Task task = hiding_task(world_, runs[i], wave.outcomes[i].measured);
      task.settings.penalty.recording = wave.backend.address_of(of_a.rows);
      task.settings.penalty.examples = of_a.count();
      task.settings.penalty.history = of_a.history;
      task.view_scales = of_a.view_scales;
      return task;
    };
    wave.stage<ControlHidingPpo>(
        1 - kRecordShare, task_of,
        [&](std::size_t i, const ControlHidingPpo::Task& task, const TrainedHider& trained) {
          take_hider(wave.outcomes[i], task, trained);
        });
  }

  const ControlWorld& world_;
};

}  // namespace

std::unique_ptr<EnvLearner> make_ppo_learner(const ControlWorld& world) {
  return std::make_unique<PpoEnvLearner>(world);
}

ControlHidingPpo::Settings hiding_ppo_settings(const ControlWorld& world, const IdentityRun& run) {
  return hiding_task(world, run, {}).settings;
}

std::shared_ptr<const HistoryExamples> examples_for(const ViewEpisodes& of_a,
                                                    const Settings& settings, double most_floats) {
  return history_examples(of_a, settings.integer("history"),
                          static_cast<int>(settings.real_or("eavesdropper.steps", 0)), most_floats);
}

}  // namespace tacit
