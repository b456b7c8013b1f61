#include "host/studies/identity/runs.h"

#include "core/key.h"
#include "host/studies/identity/measures.h"
#include "privacy/histogram_kl.h"

namespace tacit {
namespace {

// Of a run's time, at the defaults. The rest is its games.
constexpr double kTrainingShare = 0.8;

OnProgress scaled(const OnProgress& on_progress, double share) {
  return [&on_progress, share](double done) { on_progress(share * done); };
}

CarTraining training_of(const IdentityRun& run) {
  return run.hider == nullptr ? reference_training(*run.settings, run.seed)
                              : hider_training(*run.settings, *run.hider, run.seed);
}

CarRollout::Settings games_for(const IdentityRun& run) {
  if (run.hider == nullptr && reference_kind(*run.settings) == PolicyKind::kTable) {
    return evaluation(*run.settings, key_of(run.seed));
  }
  return evaluation(*run.settings, training_of(run));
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

// A diverged run keeps its curve, which shows where it went wrong.
FinishedRun failed_run(const std::string& status, const IdentityRun& run,
                       const TrainedDqn& trained) {
  FinishedRun finished{{{"rows", Json::array({{{"status", status}}})}}};
  if (!trained.curve.empty())
    finished.record["curves"] = curve_table(training_of(run).agent, trained);
  return finished;
}

FinishedRun scored_run(const IdentityRun& run, const TrainedDqn& trained, const Measured& measured,
                       const Reference& reference) {
  Json row = measured_cells(measured);
  row["kl_histogram"] =
      histogram_kl(measured.games.transitions, reference.transitions, car::kCells);
  row["kl_bound"] = trained.discriminator.empty() ? Json() : json_number(measured.games.kl_bound);
  row["chance_kl_histogram"] = reference.chance_leak;
  FinishedRun finished{{{"rows", Json::array({row})}, {"detection", detection_table(measured)}}};
  if (!trained.agent.empty()) {
    const CarRollout::Settings games = games_for(run);
    finished.record["curves"] = curve_table(training_of(run).agent, trained);
    add_net(finished.weights, "q", games.net, trained.agent);
    add_net(finished.weights, "discriminator", games.discriminator.net, trained.discriminator);
  }
  if (!measured.games.traces.empty()) {
    finished.files.push_back({"trajectories/" + run.file_stem + ".csv",
                              format_trajectories(measured.games, measured.steps)});
  }
  return finished;
}

// Trains those of the runs for which make(i) gives a task.
template <class Kernel, class Make>
void train_some(std::vector<TrainedDqn>& trained, Backend& backend, const OnProgress& on_progress,
                Make make) {
  std::vector<typename Kernel::Task> tasks;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < trained.size(); ++i) {
    if (const std::optional<typename Kernel::Task> task = make(i)) {
      tasks.push_back(*task);
      owners.push_back(i);
    }
  }
  std::vector<TrainedDqn> results = backend.run<Kernel>(tasks, scaled(on_progress, kTrainingShare));
  for (std::size_t i = 0; i < owners.size(); ++i) trained[owners[i]] = std::move(results[i]);
}

}  // namespace

double run_work(const IdentityRun& run) {
  const CarRollout::Settings games = games_for(run);
  const double playing =
      (200 + step_flops(games)) * games.steps * (games.games + watched_games(*run.settings));
  if (games.agent == PolicyKind::kTable) return playing;
  const CarTraining training = training_of(run);
  return playing + update_flops(training) * training.agent.updates;
}

Footprint run_footprint(const IdentityRun& run) {
  const CarRollout::Settings games = games_for(run);
  const AgentSettings<PaperCar> agent = training_of(run).agent;
  // The largest learner's, with the copy of the games' transitions that is sorted.
  const Ppdqn::Settings largest{
      .agent = agent, .reference = PolicyKind::kNet, .discriminator = games.discriminator};
  const auto training = static_cast<double>(job_bytes<Ppdqn>(largest));
  const auto playing = static_cast<double>(job_bytes<CarRollout>(games) + 4 * games.transitions());
  return {std::max(training, playing),
          2500 + 115.0 * agent.curve_points() + 30.0 * static_cast<double>(games.traced_states()),
          1.0 * games.net.parameters + games.discriminator.net.parameters};
}

std::vector<FinishedRun> run_references(std::span<const IdentityRun> runs,
                                        std::span<Reference> references, OptimalReferences& optima,
                                        Backend& backend, const OnProgress& on_progress) {
  std::vector<TrainedDqn> trained(runs.size());
  train_some<CarDqn>(
      trained, backend, on_progress, [&](std::size_t i) -> std::optional<CarDqn::Task> {
        const Settings& settings = *runs[i].settings;
        if (reference_kind(settings) == PolicyKind::kNet)
          return {{reference_training(settings, runs[i].seed)}};
        references[i].optimum =
            optima.get(settings, settings.real32("dqn.discount"), backend, scaled(on_progress, 0));
        on_progress(kTrainingShare);
        return std::nullopt;
      });

  // Two sets of games: one that all are compared with, and a fresh one for A's own row.
  std::vector<Contestant> contestants;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    references[i].parameters = trained[i].agent;
    const FrozenPolicy policy = references[i].policy();
    CarRollout::Settings games = games_for(runs[i]);
    games.reference = PolicyKind::kNone;
    contestants.push_back({{games, policy}});
    games.key = KeyHasher().add_key(games.key).add_text("fresh games").key();
    games.reference = games.agent;
    contestants.push_back({{games, policy, policy}, watched_games(*runs[i].settings)});
  }
  std::vector<Measured> measured =
      measure_agents(contestants, backend, scaled(on_progress, (1 - kTrainingShare) / 2));

  std::vector<FinishedRun> finished;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Reference& reference = references[i];
    Measured& first = measured[2 * i];
    const Measured& fresh = measured[2 * i + 1];
    if (!all_finite(trained[i].agent) || first.games.diverged || fresh.games.diverged) {
      reference.failure = "diverged";
    }
    if (reference.optimum && !reference.optimum->converged) reference.failure = "unconverged";
    if (!reference.failure.empty()) {
      finished.push_back(failed_run(reference.failure, runs[i], trained[i]));
      continue;
    }
    reference.transitions = std::move(first.games.transitions);
    reference.chance_leak =
        histogram_kl(fresh.games.transitions, reference.transitions, car::kCells);
    finished.push_back(scored_run(runs[i], trained[i], fresh, reference));
    if (first.games.traces.empty()) continue;
    Files& files = finished.back().files;
    files.push_back({files.front().path, format_trajectories(first.games, first.steps)});
    files.front().path = "trajectories/" + runs[i].file_stem + "-fresh.csv";
  }
  return finished;
}

std::vector<FinishedRun> run_hiders(std::span<const IdentityRun> runs,
                                    std::span<const Reference* const> references, Backend& backend,
                                    const OnProgress& on_progress) {
  const auto has_reference = [&](std::size_t i) { return references[i]->failure.empty(); };
  std::vector<TrainedDqn> trained(runs.size());
  const auto tasks_if = [&](bool is_exact) {
    return [&, is_exact](std::size_t i) -> std::optional<DqnTask<PaperCar>> {
      if (!has_reference(i) || runs[i].hider->is_exact() != is_exact) return std::nullopt;
      return {{training_of(runs[i]), references[i]->policy()}};
    };
  };
  train_some<Ppdqn>(trained, backend, on_progress, tasks_if(false));
  train_some<CarExact>(trained, backend, on_progress, tasks_if(true));

  std::vector<Contestant> contestants;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!has_reference(i)) continue;
    contestants.push_back({{games_for(runs[i]),
                            {trained[i].agent},
                            references[i]->policy(),
                            trained[i].discriminator},
                           watched_games(*runs[i].settings)});
  }
  const std::vector<Measured> measured =
      measure_agents(contestants, backend, scaled(on_progress, 1 - kTrainingShare));
  on_progress(static_cast<double>(runs.size() - contestants.size()));

  std::vector<FinishedRun> finished;
  auto next = measured.begin();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!has_reference(i)) {
      finished.push_back(failed_run("reference-" + references[i]->failure, runs[i], trained[i]));
      continue;
    }
    const Measured& own = *next++;
    const bool diverged = !all_finite(trained[i].agent) || !all_finite(trained[i].discriminator) ||
                          own.games.diverged;
    finished.push_back(diverged ? failed_run("diverged", runs[i], trained[i])
                                : scored_run(runs[i], trained[i], own, *references[i]));
  }
  return finished;
}

}  // namespace tacit
