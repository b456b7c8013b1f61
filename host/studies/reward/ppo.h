// The PPO methods: from settings to the kernel, and to the accountant.
#pragma once

#include "host/studies/reward/family.h"
#include "kernels/tabular/ppo.h"

namespace tacit {

extern const Family kPpoFamily;

// A record is sampled at each update of its own round, and never again.
Sampling ppo_sampling(const Settings& settings);

TabularPpo::Task ppo_task(const Training& run);

}  // namespace tacit
