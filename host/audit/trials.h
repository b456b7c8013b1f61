// The trainings of an audit.
#pragma once

#include "host/audit/reward_pairs.h"
#include "host/reward/family.h"
#include "privacy/distinguisher.h"

namespace tacit {

struct AuditTrials {
  RewardPair pair;
  Releases releases;
  int pilot_runs = 0;  // They chose the pair, and are used for nothing else.
};

// Trains `model` on each reward of the pair that a short pilot finds plainest. Only the model's
// world and key are changed, so every run has its sigma.
AuditTrials run_trials(const Training& model, const std::vector<RewardPair>& pairs, int trials,
                       Backend& backend, const Context& context);

}  // namespace tacit
