// The identity study in a world of the user's choice.
#pragma once

#include "host/sweep/experiment.h"

namespace tacit {

// Both throw InputError. Only the first compiles a world.
std::unique_ptr<Experiment> make_env_identity_experiment(Study study, const Context& context);
std::unique_ptr<Experiment> restore_env_identity_experiment(Study study, const Json& axes,
                                                            const std::filesystem::path& folder);

}  // namespace tacit
