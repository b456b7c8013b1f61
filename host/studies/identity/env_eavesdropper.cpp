#include "host/studies/identity/env_eavesdropper.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/key.h"
#include "host/eavesdrop/judge.h"

namespace tacit {
namespace {

// Of each of the two agents.
constexpr double kUsualOverheardGames = 600;
constexpr double kUsualOverheardFloats = 1e7;
constexpr double kMostOverheardFloats = 1e8;
// One game that never ends must not set the room of all.
constexpr double kMostMeanLengths = 30;

double floats_per_game(const ControlWorld& world, double steps) {
  return (steps + 1) * world.facts().defaults.sizes.observations;
}

// How many games each of the two agents plays, where an episode has `steps` steps.
int eavesdropped_games(const ControlWorld& world, const Settings& settings, double steps) {
  const double fitting = std::clamp<double>(kUsualOverheardFloats / floats_per_game(world, steps),
                                            kLeastUnits, kUsualOverheardGames);
  return static_cast<int>(settings.real_or(
      "eavesdropper.games", std::max(fitting, settings.real("results.trajectories"))));
}

void require_room(const ControlWorld& world, const Settings& settings, double steps) {
  settings.require(eavesdropped_games(world, settings, steps) * floats_per_game(world, steps) <=
                       kMostOverheardFloats,
                   {"eavesdropper.games", "results.trajectories"},
                   "the eavesdropper's episodes may hold 100 million numbers at most; lower "
                   "eavesdropper.games, or results.trajectories");
}

// A trace needs room before its game is played. The room starts near the mean length, and grows
// while some game fills it; the same key plays the same games again. Games that would pass a
// limit are cut short, for both agents alike.
std::vector<Games> play_traced(const ControlWorld& world, std::vector<ControlRollout::Task> tasks,
                               double mean_steps, Backend& backend, const OnProgress& check) {
  const double fitting = kMostOverheardFloats / tasks[0].settings.games / floats_per_game(world, 0);
  const double most =
      std::min({1.0 * world.facts().max_steps, fitting, kMostMeanLengths * mean_steps});
  for (double room = 1.25 * mean_steps + 1;; room *= 3) {
    const auto steps = static_cast<int>(std::min(room, most));
    for (ControlRollout::Task& task : tasks) task.settings.steps = steps;
    std::vector<Games> games = world.run<ControlRollout>(backend, tasks, check);
    const auto is_cut = [&](const Games& own) {
      return std::count(own.traced_lengths.begin(), own.traced_lengths.end(), steps) > 0;
    };
    if (room >= most || std::none_of(games.begin(), games.end(), is_cut)) return games;
  }
}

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

OverheardFloats most_overheard(const ControlWorld& world, const Settings& settings) {
  const double longest = floats_per_game(world, world.facts().max_steps);
  const auto within_limit = [&](double games) {
    return std::min(games * longest, kMostOverheardFloats);
  };
  const double written = within_limit(settings.real("results.trajectories"));
  const double asked = settings.real_or("eavesdropper.games", 0);
  const double usual = std::min(within_limit(kUsualOverheardGames), kUsualOverheardFloats);
  return {asked > 0 ? within_limit(asked) : std::max(usual, written), written};
}

// Only play shows how long the episodes are, so this refuses what even the shortest would not fit.
void check_eavesdropper(const ControlWorld& world, const Settings& settings) {
  require_room(world, settings, 1);
  const auto games = static_cast<int>(settings.real_or("eavesdropper.games", kUsualOverheardGames));
  settings.require(
      settings.integer("results.trajectories") <= games,
      {"results.trajectories", "eavesdropper.games"},
      fmt::format("results.trajectories is at most eavesdropper.games, which is {}", games));
}

Overheard overhear(const ControlWorld& world, const IdentityRun& run,
                   const ControlRollout::Task& of_a, const ControlRollout::Task& of_agent,
                   double mean_steps, const Workers& workers) {
  require_room(world, *run.settings, mean_steps);
  std::vector<ControlRollout::Task> tasks = {of_a, of_agent};
  for (const int side : {0, 1}) {
    ControlRollout::Settings& settings = tasks[side].settings;
    settings.key = KeyHasher().add_key(settings.key).add_text("overheard").add_integer(side).key();
    settings.games = settings.traced_games = eavesdropped_games(world, *run.settings, mean_steps);
  }
  const OnProgress check = stop_check(workers.context);
  const std::vector<Games> games = play_traced(world, tasks, mean_steps, workers.backend, check);
  Overheard overheard{{}, games[0].fault ? games[0].fault : games[1].fault, {}};
  if (overheard.fault) return overheard;

  const int observations = world.facts().defaults.sizes.observations;
  const Comparison comparison{
      .files = {as_trajectories(games[0], observations), as_trajectories(games[1], observations)},
      .shows_length = true};
  const auto& files = comparison.files;
  overheard.auc = Judge(comparison, run.seed, workers.backend, check).judge(kWholeEpisodes).auc;
  if (const int written = run.settings->integer("results.trajectories"); written > 0) {
    const std::string& stem = run.trajectories;
    if (run.hider == nullptr) overheard.files.push_back({stem + ".csv", as_csv(files[0], written)});
    overheard.files.push_back(
        {stem + (run.hider == nullptr ? "-fresh.csv" : ".csv"), as_csv(files[1], written)});
  }
  return overheard;
}

}  // namespace tacit
