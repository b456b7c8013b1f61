// The identity study in the paper's car, where the leak is known exactly.
#include <algorithm>

#include "core/key.h"
#include "host/studies/identity/world.h"
#include "privacy/histogram_kl.h"

namespace tacit {
namespace {

// Of a run's time, at the defaults.
constexpr double kCarTrainingShare = 0.7;

CarTraining training_of(const IdentityRun& run) {
  return run.hider == nullptr ? reference_training(*run.settings, run.seed)
                              : hider_training(*run.settings, *run.hider, run.seed);
}

// Whether this is an A that is solved on the grid, and not trained.
bool is_planned(const IdentityRun& run) {
  return run.hider == nullptr && reference_kind(*run.settings) == PolicyKind::kTable;
}

CarRollout::Settings games_for(const IdentityRun& run) {
  return is_planned(run) ? evaluation(*run.settings, key_of(run.seed))
                         : evaluation(*run.settings, training_of(run));
}

Json curve_table(const AgentSettings<PaperCar>& agent, const TrainedDqn& trained) {
  Json table;
  for (std::size_t episode = 0; episode < trained.curve.size(); ++episode) {
    const CurvePoint& point = trained.curve[episode];
    const float speed = point.measures[PaperCar::kSpeed] * (1 / to_real(agent.curve_steps()));
    const float crashes = point.measures[PaperCar::kCrashes];
    table["episode"].push_back(episode);
    table["return"].push_back(rounded(1.0 * agent.env.reward.speed * speed * agent.curve_steps() +
                                      1.0 * agent.env.reward.crash * crashes));
    table["speed"].push_back(rounded(speed));
    table["crashes"].push_back(rounded(crashes));
    table["q_loss"].push_back(rounded(point.q_loss));
    table["discriminator_loss"].push_back(
        trained.discriminator.empty() ? Json() : rounded(point.penalty_loss));
  }
  return table;
}

// A's games that all agents are compared with.
void play_reference_games(ControlWave& wave, std::span<IdentityRun> runs) {
  const auto games_of_a = [&](std::size_t i) {
    CarRollout::Task task{games_for(runs[i]), runs[i].reference->policy()};
    task.settings.reference = PolicyKind::kNone;
    return task;
  };
  wave.stage<CarRollout>(
      0, games_of_a, [&](std::size_t i, const auto& task, CarRollout::Result& games) {
        wave.outcomes[i].check({}, games.diverged);
        runs[i].games_of_reference = format_trajectories(games, task.settings.steps);
        runs[i].reference->transitions = std::move(games.transitions);
      });
}

// A's own row is of fresh games, and so shows the chance level.
Contestant contestant_of(const IdentityRun& run) {
  const FrozenPolicy of_a = run.reference->policy();
  CarRollout::Task task{games_for(run), {run.trained.agent}, of_a, run.trained.discriminator};
  if (run.hider == nullptr) {
    task.agent = of_a;
    task.settings.key = KeyHasher().add_key(task.settings.key).add_text("fresh games").key();
    task.settings.reference = task.settings.agent;
  }
  return {task, watched_games(*run.settings)};
}

FinishedRun scored_run(const IdentityRun& run) {
  const TrainedDqn& trained = run.trained;
  const CarRollout::Result& games = run.measured.games;
  const double leak = histogram_kl(games.transitions, run.reference->transitions, car::kCells);
  if (run.hider == nullptr) run.reference->chance_leak = leak;
  Json row = measured_cells(run.measured);
  row["kl_histogram"] = leak;
  row["kl_bound"] = trained.discriminator.empty() ? Json() : json_number(games.kl_bound);
  row["chance_kl_histogram"] = run.reference->chance_leak;
  FinishedRun finished{
      {{"rows", Json::array({row})}, {"detection", detection_table(run.measured)}}};
  if (!is_planned(run)) {
    const CarTraining training = training_of(run);
    add_net(finished.weights, "q", training.agent.net, trained.agent);
    add_net(finished.weights, "discriminator", training.penalty.discriminator.net,
            trained.discriminator);
  }
  if (games.traces.empty()) return finished;
  finished.files.push_back({run.trajectories + (run.hider == nullptr ? "-fresh.csv" : ".csv"),
                            format_trajectories(games, run.measured.steps)});
  if (run.hider == nullptr)
    finished.files.push_back({run.trajectories + ".csv", run.games_of_reference});
  return finished;
}

class CarWorld final : public IdentityWorld {
 public:
  explicit CarWorld(OptimalReferences& optima) : optima_(optima) {}

  StudyTables tables() const override {
    return {
        {"agent", "penalty", "lambda", "seed", "status", "speed", "crashes", "kl_exact",
         "kl_histogram", "kl_bound", "detection_steps", "chance_kl_histogram", "false_alarms",
         "detected_share"},
        {{"curves", {"episode", "return", "speed", "crashes", "q_loss", "discriminator_loss"}},
         {"detection", {"steps", "miss_rate", "false_alarm_rate"}}},
        {{"agent", "penalty", "lambda"},
         {},
         {"speed", "crashes", "kl_exact", "kl_histogram", "kl_bound", "false_alarms",
          "detected_share"},
         "Cost: b wants speed and b-prime wants to stand still; as λ grows, both drive like a.\n"
         "Leak: the KL divergence from a, in nats per step. An eavesdropper who knows both "
         "policies becomes sure in detected_share of the games, at a median of detection_steps; "
         "that is inf if the share is under a half. The row of a is the chance level.\n"
         "Failed runs are counted, and enter no mean.\n",
         {"detection_steps"}}};
  }

  void check(const Settings& settings, std::span<const Hider> /*hiders*/) const override {
    const double steps = settings.real("car.steps");
    const double traced = settings.real("results.trajectories");
    const double updates = settings.real("dqn.updates");
    settings.require(settings.real("evaluation.games") * steps <= 5e8,
                     {"evaluation.games", "car.steps"},
                     "evaluation.games times car.steps is at most 500 million");
    settings.require(traced <= settings.real("evaluation.games"),
                     {"results.trajectories", "evaluation.games"},
                     "results.trajectories is at most evaluation.games, whose games they are");
    settings.require(traced * steps <= 2e7, {"results.trajectories", "car.steps"},
                     "results.trajectories times car.steps is at most 20 million");
    settings.require(settings.real("dqn.envs") <= settings.real("dqn.ring"),
                     {"dqn.envs", "dqn.ring"},
                     "dqn.envs is larger than dqn.ring, which must hold a step of every car");
    settings.require(std::max(updates, settings.real_or("dqn.reference_updates", 0)) <= 1e6 * steps,
                     {"dqn.updates", "dqn.reference_updates", "car.steps"},
                     "a run has at most a million episodes: dqn.updates over car.steps");
  }

  double work(const IdentityRun& run) const override {
    const CarRollout::Settings games = games_for(run);
    const double playing =
        (200 + step_flops(games)) * games.steps * (games.games + watched_games(*run.settings));
    if (games.agent == PolicyKind::kTable) return playing;
    const CarTraining training = training_of(run);
    return playing + update_flops(training) * training.agent.updates;
  }

  Footprint footprint(const IdentityRun& run) const override {
    const CarRollout::Settings games = games_for(run);
    const AgentSettings<PaperCar> agent = training_of(run).agent;
    // The largest learner's, with the copy of the games' transitions that is sorted.
    const Ppdqn::Settings largest{
        agent, {.reference = PolicyKind::kNet, .discriminator = games.discriminator}};
    const auto training = static_cast<double>(job_bytes<Ppdqn>(largest));
    const auto playing =
        static_cast<double>(job_bytes<CarRollout>(games) + 4 * games.transitions());
    return {std::max(training, playing),
            2500 + 115.0 * agent.curve_points() + 30.0 * static_cast<double>(games.traced_states()),
            1.0 * games.net.parameters + games.discriminator.net.parameters};
  }

  void train(ControlWave& wave, std::span<IdentityRun> runs) override {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!is_planned(runs[i])) continue;
      const Settings& settings = *runs[i].settings;
      auto& optimum = runs[i].reference->optimum;
      optimum = optima_.get(settings, settings.real32("dqn.discount"), wave.backend,
                            [&](double /*done*/) { wave.on_progress(0); });
      if (!optimum->converged) wave.outcomes[i].status = "unconverged";
    }
    wave.choose_runs([&](std::size_t i) { return !is_planned(runs[i]); });
    train_agents<CarDqn, Ppdqn, CarExact>(
        wave, runs.front().hider, kCarTrainingShare,
        [&](std::size_t i) {
          return CarDqn::Task{training_of(runs[i]), runs[i].reference->policy()};
        },
        [&](std::size_t i, const CarDqn::Task& /*task*/, TrainedDqn& trained) {
          wave.outcomes[i].check({},
                                 !all_finite(trained.agent) || !all_finite(trained.discriminator));
          if (runs[i].hider == nullptr) runs[i].reference->parameters = trained.agent;
          runs[i].trained = std::move(trained);
        });
    wave.choose_all_runs();
  }

  void play(ControlWave& wave, std::span<IdentityRun> runs) override {
    if (runs.front().hider == nullptr) play_reference_games(wave, runs);
    std::vector<Contestant> contestants;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (wave.outcomes[i].is_ok()) contestants.push_back(contestant_of(runs[i]));
    }
    const OnProgress advance = [&](double done) {
      wave.on_progress((1 - kCarTrainingShare - kRecordShare) * done);
    };
    advance(static_cast<double>(runs.size() - contestants.size()));
    std::vector<Measured> measured = measure_agents(contestants, wave.backend, advance);
    auto next = measured.begin();
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!wave.outcomes[i].is_ok()) continue;
      runs[i].measured = std::move(*next++);
      wave.outcomes[i].check({}, runs[i].measured.games.diverged);
    }
  }

  FinishedRun record(const IdentityRun& run, ControlOutcome& outcome,
                     const Workers& /*workers*/) override {
    FinishedRun finished =
        outcome.is_ok() ? scored_run(run)
                        : FinishedRun{{{"rows", Json::array({{{"status", outcome.status}}})}}};
    // A diverged run keeps its curve too, which shows where training went wrong.
    if (!run.trained.curve.empty())
      finished.record["curves"] = curve_table(training_of(run).agent, run.trained);
    return finished;
  }

 private:
  OptimalReferences& optima_;
};

}  // namespace

std::unique_ptr<IdentityWorld> make_car_world(OptimalReferences& optima) {
  return std::make_unique<CarWorld>(optima);
}

}  // namespace tacit
