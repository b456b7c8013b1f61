// The identity study as a sweep: for each grid point and seed, agent A and those who hide behind
// it.
#pragma once

#include "host/sweep/experiment.h"

namespace tacit {

std::unique_ptr<Experiment> make_identity_experiment(Study study);

}  // namespace tacit
