// The reward study as a sweep: worlds x grid x methods x epsilons x seeds.
#pragma once

#include "host/sweep/experiment.h"
#include "host/worlds/world_source.h"
#include "tacit/trainer.h"

namespace tacit {

// What a program adds to a study.
struct OwnParts {
  std::vector<Trainer> trainers;
  std::vector<WorldSource> worlds = {};
};

std::unique_ptr<Experiment> make_reward_experiment(Study study, OwnParts own,
                                                   const StopToken& stop);

// The one that made a result folder, from its manifest's axes.
std::unique_ptr<Experiment> restore_reward_experiment(Study study, const Json& axes,
                                                      const std::filesystem::path& folder,
                                                      const StopToken& stop);

}  // namespace tacit
