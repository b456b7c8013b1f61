// Trains and measures runs of the identity study: agent A, and those who hide behind it.
#pragma once

#include "host/identity/agents.h"
#include "host/identity/planner.h"
#include "host/schedule/experiment.h"

namespace tacit {

struct CarRun {
  std::shared_ptr<const Settings> settings;
  std::int64_t seed = 0;
  const Hider* hider = nullptr;  // None for A.
  std::string file_stem = {};    // Of its trajectories.
};

// What the others need of a finished A.
struct Reference {
  std::string failure;  // Its status, if that is not ok.
  std::vector<float> parameters;
  std::shared_ptr<const CarPlanner::Result> optimum;
  Histogram transitions;
  double chance_kl_histogram = 0;  // Of its own fresh games, against `transitions`.

  FrozenPolicy policy() const {
    return optimum ? FrozenPolicy{{}, optimum->policy} : FrozenPolicy{parameters};
  }
};

// In the progress bar's units.
double run_work(const CarRun& run);
Footprint run_footprint(const CarRun& run);

// Each calls on_progress with shares of its runs, and gives a record per run.
std::vector<FinishedRun> run_references(std::span<const CarRun> runs,
                                        std::span<Reference> references, OptimalReferences& optima,
                                        Backend& backend, const OnProgress& on_progress);
std::vector<FinishedRun> run_hiders(std::span<const CarRun> runs,
                                    std::span<const Reference* const> references, Backend& backend,
                                    const OnProgress& on_progress);

}  // namespace tacit
