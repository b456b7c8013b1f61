// Makes the experiment of either kind of study.
#pragma once

#include "host/schedule/experiment.h"

namespace tacit {

// Both throw InputError.
std::unique_ptr<Experiment> make_experiment(Study study, const StopToken& stop);
// The one that made a result folder.
std::unique_ptr<Experiment> restore_experiment(const std::filesystem::path& folder,
                                               const StopToken& stop);

}  // namespace tacit
