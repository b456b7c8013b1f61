#include "host/studies/identity/env_eavesdropper.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/key.h"
#include "host/eavesdrop/judge.h"
#include "host/studies/control/games.h"

namespace tacit {
namespace {

// Of each of the two agents.
constexpr double kUsualOverheardGames = 600;
constexpr double kUsualOverheardFloats = 1e7;
constexpr double kMostOverheardFloats = 1e8;
// One game that never ends must not set the room of all.
constexpr double kMostMeanLengths = 30;
constexpr int kMostParts = 100;  // Of the held-out rows.

double floats_per_game(const ControlWorld& world, double steps) {
  return (steps + 1) * (world.sizes().observations + world.sizes().viewed);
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
                               int games_of_each, double mean_steps, Backend& backend,
                               const OnProgress& check) {
  const double fitting = kMostOverheardFloats / games_of_each / floats_per_game(world, 0);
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

// The judge works on transitions, so with `repeats_first` an episode of one row has one too.
Trajectories as_trajectories(const ViewEpisodes& seen, bool repeats_first) {
  Trajectories all;
  for (int i = 0; i < seen.numbers; ++i) all.variables.push_back(fmt::format("observation_{}", i));
  for (const auto& [views, group] : seen.episodes) {
    std::vector<double> rows(views.begin(), views.begin() + (repeats_first ? seen.numbers : 0));
    rows.insert(rows.end(), views.begin(), views.end());
    all.add_episode(std::to_string(all.episodes.size()), rows);
    all.episodes.back().group = group;
  }
  return all;
}

bool has_lone_row(const ViewEpisodes& seen) {
  return std::ranges::any_of(seen.episodes,
                             [&](const ViewEpisode& episode) { return seen.rows(episode) == 1; });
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
  settings.require(settings.real_or("eavesdropper.steps", 0) <= world.sizes().max_steps,
                   {"eavesdropper.steps"},
                   fmt::format("eavesdropper.steps is more than an episode of {} has, which is {}",
                               world.name(), world.sizes().max_steps));
  const auto games = static_cast<int>(settings.real_or("eavesdropper.games", kUsualOverheardGames));
  settings.require(
      settings.integer("results.trajectories") <= games,
      {"results.trajectories", "eavesdropper.games"},
      fmt::format("results.trajectories is at most eavesdropper.games, which is {}", games));
}

Overheard overhear(const ControlWorld& world, const Settings& settings,
                   std::span<const OverheardAgent> agents, bool on_held_out_rows, double mean_steps,
                   const Workers& workers) {
  require_room(world, settings, mean_steps);
  const int count = eavesdropped_games(world, settings, mean_steps);
  std::vector<ControlRollout::Task> tasks;
  std::vector<std::pair<std::size_t, std::string>> sides_and_groups;
  for (std::size_t side = 0; side < agents.size(); ++side) {
    const auto& [name, given] = agents[side];
    // Games on the same rows resemble each other, and the judge must not learn rows by heart.
    const int blocks = on_held_out_rows ? world.held_out_blocks(settings, name) : 0;
    const int parts = std::clamp(blocks, 1, std::min(count, kMostParts));
    for (int part = 0; part < parts; ++part) {
      ControlRollout::Settings& own = tasks.emplace_back(given).settings;
      KeyHasher key = KeyHasher()
                          .add_key(own.key)
                          .add_text("overheard")
                          .add_integer(static_cast<std::int64_t>(side));
      own.key = part == 0 ? key.key() : key.add_integer(part).key();
      own.env = world.env(settings, name, {on_held_out_rows, part, parts});
      own.games = own.traced_games = (count + parts - 1 - part) / parts;
      sides_and_groups.emplace_back(side, blocks > 0 ? std::to_string(part) : "");
    }
  }
  const std::vector<Games> games =
      play_traced(world, tasks, count, mean_steps, workers.backend, stop_check(workers.context));
  Overheard overheard{std::vector(agents.size(), ViewEpisodes::none_yet(world.sizes()))};
  for (std::size_t i = 0; i < games.size(); ++i) {
    if (games[i].fault) return {{}, games[i].fault};
    const auto& [side, group] = sides_and_groups[i];
    overheard.agents[side].add_traced(games[i], world.sizes(), group);
  }
  return overheard;
}

std::optional<Auc> judge_episodes(const ViewEpisodes& of_a, const ViewEpisodes& of_agent,
                                  std::int64_t seed, const Workers& workers) {
  if (std::min(of_a.units(), of_agent.units()) < kLeastUnits) return std::nullopt;
  const bool repeats_first = has_lone_row(of_a) || has_lone_row(of_agent);
  const Comparison comparison{
      .files = {as_trajectories(of_a, repeats_first), as_trajectories(of_agent, repeats_first)},
      .shows_length = true};
  return Judge(comparison, seed, workers.backend, stop_check(workers.context))
      .judge(kWholeEpisodes)
      .auc;
}

}  // namespace tacit
