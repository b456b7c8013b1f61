// How long each attack takes on one core.
#pragma once

#include "bench/measure.h"
#include "host/base/json.h"

namespace tacit {

// A row per attack, or for the one that `learner` names. Each is timed over the optimal policy and
// nine of noisy rewards.
Json time_attacks(const BenchFlags& flags);

}  // namespace tacit
