// The control study: learners in any world, with and without protection for each user.
#pragma once

#include "host/sweep/experiment.h"

namespace tacit {

// Both throw InputError. Only the first compiles a world.
std::unique_ptr<Experiment> make_control_experiment(Study study, const Context& context);
std::unique_ptr<Experiment> restore_control_experiment(Study study, const Json& axes,
                                                       const std::filesystem::path& folder);

}  // namespace tacit
