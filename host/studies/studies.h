// Makes the experiment of any kind of study.
#pragma once

#include "host/studies/reward/experiment.h"

namespace tacit {

// Both throw InputError.
std::unique_ptr<Experiment> make_experiment(Study study, const Context& context, OwnParts own = {});
// The one that made a result folder. It compiles nothing, and is not for executing.
std::unique_ptr<Experiment> restore_experiment(const std::filesystem::path& folder,
                                               const StopToken& stop);

}  // namespace tacit
