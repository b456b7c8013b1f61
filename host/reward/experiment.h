// The reward study as a sweep: worlds x grid x methods x epsilons x seeds.
#pragma once

#include "host/schedule/experiment.h"
#include "tacit/trainer.h"

namespace tacit {

std::unique_ptr<Experiment> make_reward_experiment(Study study, std::vector<Trainer> trainers,
                                                   const StopToken& stop);

// The one that made a result folder, from its manifest's axes.
std::unique_ptr<Experiment> restore_reward_experiment(Study study, const Json& axes,
                                                      const std::filesystem::path& folder,
                                                      const StopToken& stop);

}  // namespace tacit
