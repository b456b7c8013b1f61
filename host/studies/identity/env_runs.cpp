#include "host/studies/identity/env_runs.h"

#include <algorithm>

#include "core/key.h"
#include "host/studies/identity/env_eavesdropper.h"

namespace tacit {
namespace {

// Of a run's time, at the defaults. The rest is the eavesdropper's.
constexpr double kEnvTrainingShare = 0.9;

// Calls also(i, result) for each run that is trained.
template <class Kernel, class Make, class Also>
void train_agents(ControlWave& wave, Make make, Also also) {
  wave.stage<Kernel>(
      kEnvTrainingShare, make, [&](std::size_t i, const auto& task, const TrainedDqn& trained) {
        ControlOutcome& outcome = wave.outcomes[i];
        take_result(outcome, task, trained);
        outcome.check(trained.fault,
                      !all_finite(outcome.policy.parameters) || !all_finite(trained.discriminator));
        also(i, trained);
      });
}

}  // namespace

void EnvRuns::check(const Settings& settings, std::span<const Hider> hiders) const {
  check_replay(world_, settings,
               std::max(reference_updates(settings), settings.integer("dqn.updates")));
  check_eavesdropper(world_, settings);
  world_.env(settings, "a");
  for (const Hider& hider : hiders) {
    world_.env(settings, hider.agent);
    settings.require(!hider.is_exact() || world_.facts().has_exact_kl, {"penalties"},
                     "the exact penalty needs `float kl(const State& state, int action, int other) "
                     "const`, which " +
                         world_.name() + " lacks");
  }
}

double EnvRuns::work(const IdentityRun& run) const {
  const DqnSettings<ControlEnv> settings = training(run);
  return update_flops(settings) * settings.agent.updates;
}

Footprint EnvRuns::footprint(const IdentityRun& run) const {
  const DqnSettings<ControlEnv> settings = training(run);
  const OverheardFloats floats = most_overheard(world_, *run.settings);
  return {std::max(static_cast<double>(job_bytes<ControlPpdqn>(settings)), 32 * floats.kept),
          800 + 80.0 * kCurvePoints + 12 * floats.written, 1.0 * settings.agent.net.parameters};
}

ControlEnv EnvRuns::env_of(const IdentityRun& run) const {
  return world_.env(*run.settings, run.hider == nullptr ? "a" : run.hider->agent);
}

DqnSettings<ControlEnv> EnvRuns::training(const IdentityRun& run) const {
  const Settings& settings = *run.settings;
  const auto agent = [&](Key key, int updates) {
    return control_agent(world_, env_of(run), settings, key, settings.real32("dqn.discount"),
                         updates);
  };
  if (run.hider == nullptr) return {agent(key_of(run.seed), reference_updates(settings))};
  DqnSettings<ControlEnv> hiding =
      under_penalty(agent(hider_key(*run.hider, run.seed), settings.integer("dqn.updates")),
                    world_.env(settings, "a"), PolicyKind::kNet, settings, *run.hider);
  hiding.penalty_weight *= kDqnTypicalReward;  // Lambda is in typical rewards.
  return hiding;
}

PlainNet EnvRuns::policy_of_a(const IdentityRun& run, const Reference& reference) const {
  return unscaled(training(run).agent.net, reference.parameters, reference.scaling);
}

void EnvRuns::play_at_random(ControlWave& wave, std::span<const IdentityRun> runs) const {
  const auto games = [&](std::size_t i) {
    return random_games(world_, env_of(runs[i]), runs[i].seed);
  };
  wave.play_at_random(games);
  wave.find_constants(games, [](std::size_t /*i*/) { return true; });
}

std::vector<FinishedRun> EnvRuns::measure(ControlWave& wave, std::span<const IdentityRun> runs,
                                          std::span<const Reference* const> references,
                                          const Workers& workers) {
  std::vector<PlainNet> policies_of_a(runs.size());
  std::vector<ControlRollout::Task> games(runs.size());
  wave.play([&](std::size_t i) {
    const IdentityRun& run = runs[i];
    policies_of_a[i] = policy_of_a(run, *references[i]);
    const DqnSettings<ControlEnv> settings = training(run);
    games[i] = games_of(world_, env_of(run), wave.outcomes[i].policy, settings.agent.key,
                        run.settings->integer("evaluation.games"));
    if (run.hider != nullptr && run.hider->is_exact()) {
      games[i].settings.lambda = settings.penalty_weight;
      games[i].settings.reference = PolicyKind::kNet;
      games[i].reference = {policies_of_a[i].parameters};
    }
    return games[i];
  });

  // Each eavesdropper is a job of its own, so a device takes many at once.
  std::vector<FinishedRun> finished(runs.size());
  run_parallel(runs.size(), workers.backend.is_device() ? thread_count(workers.context) : 1,
               [&](std::size_t i) {
                 const IdentityRun& run = runs[i];
                 ControlOutcome& outcome = wave.outcomes[i];
                 Overheard overheard;
                 if (outcome.is_ok()) {
                   const auto of_a = games_of(world_, world_.env(*run.settings, "a"),
                                              policies_of_a[i], key_of(run.seed), 0);
                   const double mean_steps =
                       std::max(outcome.games.steps, references[i]->mean_steps);
                   overheard = overhear(world_, run, of_a, games[i], mean_steps, workers);
                   outcome.check(overheard.fault, false);
                 }
                 Json row = {{"env", world_.name()}};
                 if (outcome.is_ok()) {
                   row.update({{"auc", overheard.auc.value},
                               {"auc_low", overheard.auc.low},
                               {"auc_high", overheard.auc.high},
                               {"chance_auc", run.hider == nullptr ? overheard.auc.value
                                                                   : references[i]->chance_leak}});
                 }
                 notices_.tell(world_, outcome, workers.context);
                 finished[i] = record_of(world_, outcome, row);
                 finished[i].files = std::move(overheard.files);
                 wave.on_progress(1 - kEnvTrainingShare);
               });
  return finished;
}

std::vector<FinishedRun> EnvRuns::train_references(std::span<const IdentityRun> runs,
                                                   std::span<Reference> references,
                                                   const Workers& workers,
                                                   const OnProgress& on_progress) {
  ControlWave wave{world_, workers.backend, on_progress, std::vector<ControlOutcome>(runs.size())};
  play_at_random(wave, runs);
  const auto train = [&] {
    train_agents<ControlDqn>(
        wave,
        [&](std::size_t i) {
          return ControlDqn::Task{training(runs[i]), {}, dqn_scaling(wave.outcomes[i].measured)};
        },
        [&](std::size_t i, const TrainedDqn& trained) {
          references[i].parameters = trained.agent;
          references[i].scaling = wave.outcomes[i].measured;
        });
  };
  wave.train_without_constants(train, [&](std::size_t i) {
    return games_of(world_, env_of(runs[i]), wave.outcomes[i].policy, key_of(runs[i].seed),
                    runs[i].settings->integer("evaluation.games"));
  });
  std::vector<const Reference*> themselves;
  for (const Reference& reference : references) themselves.push_back(&reference);
  std::vector<FinishedRun> finished = measure(wave, runs, themselves, workers);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (wave.outcomes[i].is_ok()) {
      references[i].chance_leak = to_double(finished[i].record["rows"][0]["auc"]);
      references[i].mean_steps = wave.outcomes[i].games.steps;
    } else {
      references[i].failure = wave.outcomes[i].status;
    }
  }
  return finished;
}

std::vector<FinishedRun> EnvRuns::train_hiders(std::span<const IdentityRun> runs,
                                               std::span<const Reference* const> references,
                                               const Workers& workers,
                                               const OnProgress& on_progress) {
  ControlWave wave{world_, workers.backend, on_progress, std::vector<ControlOutcome>(runs.size())};
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!references[i]->failure.empty())
      wave.outcomes[i].status = "reference-" + references[i]->failure;
  }
  play_at_random(wave, runs);
  const auto task_of = [&](std::size_t i) {
    Scaling scaling = references[i]->scaling;
    if (scaling.reward_constant.steps > 0) wave.outcomes[i].take_centred();  // As A did.
    scaling.reward_factor = wave.outcomes[i].measured.reward_factor;
    scaling.reward_constant = wave.outcomes[i].measured.reward_constant;
    return ControlDqn::Task{training(runs[i]), references[i]->policy(), dqn_scaling(scaling)};
  };
  const auto nothing_more = [](std::size_t /*i*/, const TrainedDqn& /*trained*/) {};
  if (runs.front().hider->is_exact()) {
    train_agents<ControlExact>(wave, task_of, nothing_more);
  } else {
    train_agents<ControlPpdqn>(wave, task_of, nothing_more);
  }
  return measure(wave, runs, references, workers);
}

}  // namespace tacit
