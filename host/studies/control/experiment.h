// The control study: learners in any world, with and without protection for each user.
#pragma once

#include "host/studies/control/simulator_experiment.h"
#include "tacit/trainer.h"

namespace tacit {

// Throws InputError.
std::unique_ptr<SimulatorExperiment> make_control_experiment(Study study,
                                                             std::vector<ControlWorld> worlds,
                                                             std::vector<Trainer> trainers);

}  // namespace tacit
