// Trains and scores runs of the reward study, for every command alike.
#pragma once

#include "host/base/progress.h"
#include "host/studies/reward/family.h"
#include "host/worlds/finite_world.h"

namespace tacit {

Key run_key(std::int64_t seed, const FiniteWorld& world, std::string_view method, double epsilon);

// `place` is where epsilon was set. Throws InputError.
Training plan_training(std::shared_ptr<const FiniteWorld> world, const Method& method,
                       Settings settings, double epsilon, std::int64_t seed,
                       const std::string& place);

// In the progress bar's units.
double training_work(const Method& method, const Settings& settings, const WorldSource& source);

// Runs of one family share their launches.
std::vector<Trained> train_runs(Backend& backend, std::span<const Training> runs,
                                Progress& progress);

struct Played {
  Trained trained;
  double test_return = 0;
};

// Everything of a sweep's runs that is done on the backend.
std::vector<Played> train_and_play(Backend& backend, std::span<const Training> runs,
                                   Progress& progress);

// The same sampled return, of a policy that was trained elsewhere.
double play_policy(Backend& backend, const FiniteWorld& world, const Settings& settings, Key key,
                   const Policy& policy);

}  // namespace tacit
