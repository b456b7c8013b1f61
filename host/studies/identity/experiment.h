// The identity study: for each grid point and seed, agent A and the agents that hide behind it.
#pragma once

#include "host/studies/control/simulator_experiment.h"

namespace tacit {

// In one world, or without any in the paper's car. Throws InputError.
// Without a context it is for a result folder, and reads no file.
std::unique_ptr<SimulatorExperiment> make_identity_experiment(Study study,
                                                              std::vector<ControlWorld> worlds,
                                                              const Context* context);

}  // namespace tacit
