// The offline study: policies from one log, over epsilon, the users and the learners' settings.
#pragma once

#include "host/worlds/control_world.h"
#include "tacit/trainer.h"

namespace tacit {

// Both throw InputError. A restored study has no log, and cannot be run.
std::unique_ptr<Experiment> make_offline_experiment(Study study, std::vector<Trainer> trainers,
                                                    const Context& context);
std::unique_ptr<Experiment> restore_offline_experiment(Study study,
                                                       std::vector<ControlWorld> worlds,
                                                       const Json& axes);

}  // namespace tacit
