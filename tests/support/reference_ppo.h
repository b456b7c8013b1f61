// Private PPO the slow way, in float64: frozen copies of both nets for each round, the loss
// differentiated numerically by the logits, and one whole gradient per example and net.
#pragma once

#include "kernels/tabular/ppo.h"
#include "tests/support/reference_lake.h"

namespace tacit::test {

// The counts show which cases a test has really reached.
struct ReferencePpo {
  Numbers initial[TabularPpo::kRoles], parameters[TabularPpo::kRoles];
  Policy policy;
  int clipped = 0;
  int unclipped = 0;
  int ratios_clipped = 0;
  int empty_batches = 0;
  int cut_short = 0;
};

ReferencePpo reference_lake_ppo(const TabularPpo::Settings& settings, const Mdp& mdp);

}  // namespace tacit::test
