// Trains and scores runs of the reward study, for `tacit train` and for sweeps alike.
#pragma once

#include "host/reward/methods.h"
#include "host/reward/world.h"
#include "host/schedule/progress.h"

namespace tacit {

// Checks the settings for this method, and gives its noise level. `place` is where epsilon was set.
double noise_level(const Method& method, const Settings& settings, double epsilon,
                   const std::string& place);

Training plan_training(std::shared_ptr<const World> world, const Method& method, Settings settings,
                       double epsilon, std::int64_t seed, const std::string& place);

// In the progress bar's units.
double training_work(const Method& method, const Settings& settings, int states);

struct Played {
  Trained trained;
  double test_return = 0;
};

// Everything that runs on the backend.
std::vector<Played> train_and_play(Backend& backend, std::span<const Training> runs,
                                   Progress& progress);

// The cells that describe a run's privacy, status and utility.
Json training_cells(const Training& run, const Played& played);

}  // namespace tacit
