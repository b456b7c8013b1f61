// The reward study as a sweep: maps x grid x methods x epsilons x seeds.
#pragma once

#include "host/schedule/sweep.h"

namespace tacit {

std::unique_ptr<Experiment> make_reward_experiment(Study study);

}  // namespace tacit
