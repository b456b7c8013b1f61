#include "host/studies/identity/measures.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "privacy/auc.h"

namespace tacit {

double Alarms::median_step() const {
  std::vector<int> steps = on_agent;
  std::erase(steps, 0);
  const std::size_t middle = (on_agent.size() - 1) / 2;
  if (middle >= steps.size()) return HUGE_VAL;
  std::sort(steps.begin(), steps.end());
  return steps[middle];
}

double Alarms::share_by(const std::vector<int>& alarms, int steps) {
  const auto sounded = std::count_if(alarms.begin(), alarms.end(),
                                     [&](int step) { return step > 0 && step <= steps; });
  return static_cast<double>(sounded) / static_cast<double>(alarms.size());
}

int watched_games(const Settings& settings) {
  return static_cast<int>(
      settings.real_or("eavesdropper.games", 2 * settings.real("evaluation.games")));
}

std::vector<Measured> measure_agents(std::span<const Contestant> contestants, Backend& backend,
                                     const OnProgress& on_progress) {
  std::vector<CarRollout::Task> tasks;
  for (const Contestant& contestant : contestants) {
    tasks.push_back(contestant.games);
    if (contestant.watched_games == 0) continue;
    for (const GameMode mode : {GameMode::kDetectAgent, GameMode::kDetectReference}) {
      CarRollout::Task& task = tasks.emplace_back(contestant.games);
      CarRollout::Settings& games = task.settings;
      games.key = KeyHasher().add_key(games.key).add_integer(static_cast<int>(mode)).key();
      games.mode = mode;
      games.games = contestant.watched_games;
      games.traced_games = 0;
      games.discriminator = {};
      task.discriminator = {};
    }
  }
  std::vector<CarRollout::Result> results = backend.run<CarRollout>(tasks, [&](double done) {
    on_progress(done * static_cast<double>(contestants.size()) / static_cast<double>(tasks.size()));
  });
  std::vector<Measured> all;
  auto result = results.begin();
  for (const Contestant& contestant : contestants) {
    Measured& measured =
        all.emplace_back(Measured{std::move(*result++), {}, contestant.games.settings.steps});
    if (contestant.watched_games == 0) continue;
    measured.alarms.on_agent = std::move(result++->alarms);
    measured.alarms.on_reference = std::move(result++->alarms);
  }
  return all;
}

Json measured_cells(const Measured& measured) {
  return {{"status", "ok"},
          {"speed", speed_of(measured.games)},
          {"crashes", measured.games.measures[PaperCar::kCrashes]},
          {"kl_exact", json_number(measured.games.kl_exact)},
          {"detection_steps", json_number(measured.alarms.median_step())},
          {"detected_share", Alarms::share_by(measured.alarms.on_agent, measured.steps)},
          {"false_alarms", Alarms::share_by(measured.alarms.on_reference, measured.steps)}};
}

Json detection_table(const Measured& measured) {
  Json table;
  for (const int steps : round_lengths(measured.steps)) {
    const Alarms& alarms = measured.alarms;
    const auto games = static_cast<double>(alarms.on_agent.size());
    table["steps"].push_back(steps);
    table["miss_rate"].push_back(
        std::round(games * (1 - Alarms::share_by(alarms.on_agent, steps))) / games);
    table["false_alarm_rate"].push_back(Alarms::share_by(alarms.on_reference, steps));
  }
  return table;
}

std::string format_trajectories(const CarRollout::Result& games, int steps) {
  std::string text = "episode,step,x,v\n";
  for (std::size_t i = 0; i < games.traces.size(); ++i) {
    text += fmt::format("{},{},{:.7f},{:.7f}\n", i / (steps + 1), i % (steps + 1),
                        games.traces[i].position + car::kValleyFloor, games.traces[i].velocity);
  }
  return text;
}

}  // namespace tacit
