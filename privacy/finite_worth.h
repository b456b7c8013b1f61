// A release from a finite log: its counts, its policy, and what that policy is worth.
#pragma once

#include "privacy/log_counts.h"
#include "privacy/log_policy.h"
#include "privacy/log_worth.h"

namespace tacit {

struct FiniteRelease {
  NoisyLog counts;
  std::vector<PolicyRow> rows = {};
  bool holds_out = false;
  Worth worth = {};  // The discounted return from where users start.
};

// Throws UnusableLog.
FiniteRelease release_finite(LogVisits log, const LogBudget& budget, double discount,
                             SecretNoise& noise, const ForEach& for_each);

}  // namespace tacit
