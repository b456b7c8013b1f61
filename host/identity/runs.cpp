#include "host/identity/runs.h"

#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "host/identity/histogram_kl.h"
#include "host/identity/measures.h"

namespace tacit {
namespace {

// Of a run's time, at the defaults. The rest is its games.
constexpr double kTrainingShare = 0.8;

OnProgress scaled(const OnProgress& on_progress, double share) {
  return [&on_progress, share](double done) { on_progress(share * done); };
}

// Calls body with the kernel settings of the run's learner.
template <class Body>
auto with_training(const CarRun& run, Body body) {
  if (run.hider == nullptr) return body(reference_training(*run.settings, run.seed));
  if (run.hider->is_exact()) return body(exact_training(*run.settings, *run.hider, run.seed));
  return body(ppdqn_training(*run.settings, *run.hider, run.seed));
}

CarAgentSettings agent_of(const CarAgentSettings& training) { return training; }
CarAgentSettings agent_of(const Ppdqn::Settings& training) { return training.agent; }
CarAgentSettings agent_of(const CarExact::Settings& training) { return training.agent; }

CarAgentSettings agent_of(const CarRun& run) {
  return with_training(run, [](const auto& training) { return agent_of(training); });
}

CarGameSettings games_for(const CarRun& run) {
  if (run.hider == nullptr && reference_kind(*run.settings) == PilotKind::kGrid) {
    return evaluation(*run.settings, key_of(run.seed));
  }
  return with_training(run,
                       [&](const auto& training) { return evaluation(*run.settings, training); });
}

// Six digits are more than a curve needs, and keep the folder small.
Json rounded(double value) {
  return std::isfinite(value) ? Json(std::stod(fmt::format("{:.6g}", value)) + 0.0) : Json();
}

Json curve_table(const CarAgentSettings& agent, const TrainedCar& trained) {
  Json table;
  for (std::size_t episode = 0; episode < trained.curve.size(); ++episode) {
    const CurvePoint& point = trained.curve[episode];
    table["episode"].push_back(episode);
    table["return"].push_back(rounded(1.0 * agent.reward.speed * point.speed * agent.curve_steps() +
                                      1.0 * agent.reward.crash * point.crashes));
    table["speed"].push_back(rounded(point.speed));
    table["crashes"].push_back(rounded(point.crashes));
    table["q_loss"].push_back(rounded(point.q_loss));
    table["discriminator_loss"].push_back(
        trained.discriminator.empty() ? Json() : rounded(point.discriminator_loss));
  }
  return table;
}

// A diverged run keeps its curve, which shows where it went wrong.
FinishedRun failed_run(const std::string& status, const CarRun& run, const TrainedCar& trained) {
  FinishedRun finished{{{"rows", Json::array({{{"status", status}}})}}};
  if (!trained.curve.empty()) finished.record["curves"] = curve_table(agent_of(run), trained);
  return finished;
}

FinishedRun scored_run(const CarRun& run, const TrainedCar& trained, const Measured& measured,
                       const Reference& reference) {
  Json row = measured_cells(measured);
  row["kl_histogram"] =
      histogram_kl(measured.games.transitions, reference.transitions, car::kCells);
  row["kl_bound"] = trained.discriminator.empty() ? Json() : json_number(measured.games.kl_bound);
  row["chance_kl_histogram"] = reference.chance_kl_histogram;
  FinishedRun finished{{{"rows", Json::array({row})}, {"detection", detection_table(measured)}}};
  if (!trained.agent.empty()) {
    const CarGameSettings games = games_for(run);
    finished.record["curves"] = curve_table(agent_of(run), trained);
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
void train_some(std::vector<TrainedCar>& trained, Backend& backend, const OnProgress& on_progress,
                Make make) {
  std::vector<typename Kernel::Task> tasks;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < trained.size(); ++i) {
    if (const std::optional<typename Kernel::Task> task = make(i)) {
      tasks.push_back(*task);
      owners.push_back(i);
    }
  }
  std::vector<TrainedCar> results = backend.run<Kernel>(tasks, scaled(on_progress, kTrainingShare));
  for (std::size_t i = 0; i < owners.size(); ++i) trained[owners[i]] = std::move(results[i]);
}

}  // namespace

double run_work(const CarRun& run) {
  const CarGameSettings games = games_for(run);
  const double playing =
      (200 + step_flops(games)) * games.steps * (games.games + watched_games(*run.settings));
  if (games.agent == PilotKind::kGrid) return playing;
  return playing + with_training(run, [](const auto& training) {
           return update_flops(training) * agent_of(training).updates;
         });
}

Footprint run_footprint(const CarRun& run) {
  const CarGameSettings games = games_for(run);
  const CarAgentSettings agent = agent_of(run);
  // The largest learner's, with the copy of the games' transitions that is sorted.
  const Ppdqn::Settings largest{agent, games.discriminator, {}};
  const auto training = static_cast<double>(job_bytes<Ppdqn>(largest));
  const auto playing = static_cast<double>(job_bytes<CarRollout>(games) + 4 * games.transitions());
  return {std::max(training, playing),
          2500 + 115.0 * agent.curve_points() + 30.0 * static_cast<double>(games.traced_states()),
          1.0 * games.net.parameters + games.discriminator.net.parameters};
}

std::vector<FinishedRun> run_references(std::span<const CarRun> runs,
                                        std::span<Reference> references, OptimalReferences& optima,
                                        Backend& backend, const OnProgress& on_progress) {
  std::vector<TrainedCar> trained(runs.size());
  train_some<CarDqn>(
      trained, backend, on_progress, [&](std::size_t i) -> std::optional<CarDqn::Task> {
        const Settings& settings = *runs[i].settings;
        if (reference_kind(settings) == PilotKind::kNet)
          return {{reference_training(settings, runs[i].seed)}};
        references[i].optimum = optima.get(settings, settings.real32("dqn.discount"), backend);
        on_progress(kTrainingShare);
        return std::nullopt;
      });

  // Two sets of games: one that all are compared with, and a fresh one for A's own row.
  std::vector<Contestant> contestants;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    references[i].parameters = trained[i].agent;
    const PilotData pilot = references[i].pilot();
    CarGameSettings games = games_for(runs[i]);
    games.reference = PilotKind::kNone;
    contestants.push_back({{games, pilot}});
    games.key = KeyHasher().add_key(games.key).add_text("fresh games").key();
    games.reference = games.agent;
    contestants.push_back({{games, pilot, pilot}, watched_games(*runs[i].settings)});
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
    reference.chance_kl_histogram =
        histogram_kl(fresh.games.transitions, reference.transitions, car::kCells);
    finished.push_back(scored_run(runs[i], trained[i], fresh, reference));
    if (first.games.traces.empty()) continue;
    Files& files = finished.back().files;
    files.push_back({files.front().path, format_trajectories(first.games, first.steps)});
    files.front().path = "trajectories/" + runs[i].file_stem + "-fresh.csv";
  }
  return finished;
}

std::vector<FinishedRun> run_hiders(std::span<const CarRun> runs,
                                    std::span<const Reference* const> references, Backend& backend,
                                    const OnProgress& on_progress) {
  const auto has_reference = [&](std::size_t i) { return references[i]->failure.empty(); };
  std::vector<TrainedCar> trained(runs.size());
  train_some<Ppdqn>(trained, backend, on_progress,
                    [&](std::size_t i) -> std::optional<Ppdqn::Task> {
                      if (!has_reference(i) || runs[i].hider->is_exact()) return std::nullopt;
                      return {{ppdqn_training(*runs[i].settings, *runs[i].hider, runs[i].seed),
                               references[i]->pilot()}};
                    });
  train_some<CarExact>(trained, backend, on_progress,
                       [&](std::size_t i) -> std::optional<CarExact::Task> {
                         if (!has_reference(i) || !runs[i].hider->is_exact()) return std::nullopt;
                         return {{exact_training(*runs[i].settings, *runs[i].hider, runs[i].seed),
                                  references[i]->pilot()}};
                       });

  std::vector<Contestant> contestants;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!has_reference(i)) continue;
    contestants.push_back(
        {{games_for(runs[i]), {trained[i].agent}, references[i]->pilot(), trained[i].discriminator},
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
