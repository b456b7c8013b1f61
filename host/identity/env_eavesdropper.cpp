#include "host/identity/env_eavesdropper.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/key.h"
#include "host/eavesdrop/classify.h"

namespace tacit {
namespace {

constexpr double kMostOverheardFloats = 1e8;

Trajectories as_trajectories(const Games& games, int observations) {
  Trajectories all;
  for (int i = 0; i < observations; ++i) all.variables.push_back(fmt::format("observation_{}", i));
  const std::size_t per_game = games.observations.size() / games.traced_lengths.size();
  for (const int length : games.traced_lengths) {
    const float* first = &games.observations[all.episodes.size() * per_game];
    all.add_episode(std::to_string(all.episodes.size()),
                    {first, first + (length + 1) * observations});
  }
  return all;
}

std::string as_csv(const Trajectories& all, int episodes) {
  std::string text = fmt::format("episode,step,{}\n", fmt::join(all.variables, ","));
  for (const Trajectories::Episode& episode : std::span(all.episodes).first(episodes)) {
    for (std::size_t step = 0; step <= episode.transitions.size(); ++step) {
      const double* row = all.row(episode.transitions.front() + step);
      text += fmt::format("{},{},{:.9g}\n", episode.name, step,
                          fmt::join(row, row + all.variables.size(), ","));
    }
  }
  return text;
}

}  // namespace

double floats_per_game(const ControlWorld& world) {
  return (world.facts().max_steps + 1.0) * world.facts().defaults.sizes.observations;
}

int eavesdropped_games(const ControlWorld& world, const Settings& settings) {
  const double fitting = std::clamp<double>(1e7 / floats_per_game(world), kLeastUnits, 600);
  return static_cast<int>(settings.real_or("eavesdropper.games", fitting));
}

void check_eavesdropper(const ControlWorld& world, const Settings& settings) {
  const int games = eavesdropped_games(world, settings);
  settings.require(
      games * floats_per_game(world) <= kMostOverheardFloats, {"eavesdropper.games"},
      "the eavesdropper's episodes may hold 100 million numbers at most; lower eavesdropper.games");
  settings.require(
      settings.integer("results.trajectories") <= games,
      {"results.trajectories", "eavesdropper.games"},
      fmt::format("results.trajectories is at most eavesdropper.games, which is {}", games));
}

Overheard overhear(const ControlWorld& world, const IdentityRun& run,
                   const ControlRollout::Task& of_a, const ControlRollout::Task& of_agent,
                   const Workers& workers) {
  std::vector<ControlRollout::Task> tasks = {of_a, of_agent};
  for (const int side : {0, 1}) {
    ControlRollout::Settings& settings = tasks[side].settings;
    settings.key = KeyHasher().add_key(settings.key).add_text("overheard").add_integer(side).key();
    settings.games = settings.traced_games = eavesdropped_games(world, *run.settings);
  }
  const OnProgress check = stop_check(workers.context);
  const std::vector<Games> games = world.run<ControlRollout>(workers.backend, tasks, check);
  Overheard overheard{{}, games[0].fault ? games[0].fault : games[1].fault, {}};
  if (overheard.fault) return overheard;

  const int observations = world.facts().defaults.sizes.observations;
  const Comparison comparison{
      {as_trajectories(games[0], observations), as_trajectories(games[1], observations)}};
  const auto& files = comparison.files;
  overheard.auc = area_under_curve(
      window_means(held_out_scores(comparison, run.seed, workers.backend, check), 0));
  if (const int written = run.settings->integer("results.trajectories"); written > 0) {
    const std::string stem = "trajectories/" + run.file_stem;
    if (run.hider == nullptr) overheard.files.push_back({stem + ".csv", as_csv(files[0], written)});
    overheard.files.push_back(
        {stem + (run.hider == nullptr ? "-fresh.csv" : ".csv"), as_csv(files[1], written)});
  }
  return overheard;
}

}  // namespace tacit
