// The DQN methods: from settings to the kernel, and to the accountant.
#pragma once

#include "host/studies/reward/family.h"
#include "kernels/tabular/dqn.h"

namespace tacit {

extern const Family kDqnFamily;

// A record is sampled at each update for as long as it stays in the ring.
Sampling dqn_sampling(const Settings& settings);

TabularDqn::Task dqn_task(const Training& run);

}  // namespace tacit
