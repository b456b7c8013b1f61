// Scores and attacks a trained policy, and makes the record of its run.
#pragma once

#include "host/sweep/experiment.h"
#include "host/worlds/finite_world.h"

namespace tacit {

struct TrainedRun {
  std::shared_ptr<const FiniteWorld> world;
  std::shared_ptr<const Settings> settings;
  std::string privacy_unit;
  double sigma;     // Undefined for a user's trainer.
  SeenPolicy seen;  // Its policy is empty if training diverged.
  double test_return = kUndefined;
  std::vector<Tensor> weights = {};
  bool is_own = false;  // Of a user's trainer.
};

// One row, and what tells the result of a user's trainer from another.
Json record_without_attacks(const TrainedRun& run);

// A row per attack. The policy and the recovered rewards are kept beside the rows.
FinishedRun attack_run(const TrainedRun& run, const StopToken& stop);

}  // namespace tacit
