// Plays a finished agent, sets the eavesdropper on it, and makes a record of both.
#pragma once

#include "host/sweep/experiment.h"
#include "kernels/dense/car_kernels.h"

namespace tacit {

// The step of each game's alarm; 0 for none.
struct Alarms {
  std::vector<int> on_agent, on_reference;

  // Infinite unless at least half the games have one.
  double median_step() const;
  // The share of games whose alarm has sounded after so many steps.
  static double share_by(const std::vector<int>& alarms, int steps);
};

struct Measured {
  CarRollout::Result games;
  Alarms alarms;
  int steps = 0;
};

// Per step.
inline double speed_of(const CarRollout::Result& games) {
  return games.measures[PaperCar::kSpeed] / games.steps;
}

struct Contestant {
  CarRollout::Task games;
  int watched_games = 0;  // 0 leaves the eavesdropper out.
};

int watched_games(const Settings& settings);

// Calls on_progress with shares of each contestant.
std::vector<Measured> measure_agents(std::span<const Contestant> contestants, Backend& backend,
                                     const OnProgress& on_progress);

// `speed`, `crashes`, `kl_exact`, `detection_steps`, `detected_share` and `false_alarms`.
Json measured_cells(const Measured& measured);

// The side table of error rates by the number of steps observed.
Json detection_table(const Measured& measured);

// In the paper's coordinates, as `tacit eavesdrop` reads them.
std::string format_trajectories(const CarRollout::Result& games, int steps);

}  // namespace tacit
