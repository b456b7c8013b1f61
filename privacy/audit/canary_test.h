// Bounds epsilon by the scores of trainings without a canary, and with it.
#pragma once

#include "privacy/audit/verdict.h"

namespace tacit {

// Without the canary, and then with it. A failed training has NaN.
using SideScores = std::array<std::vector<double>, 2>;

// The first fifth of each side is a pilot, which places the thresholds and is not scored.
inline std::size_t with_pilot(std::size_t trials) { return trials + trials / 4; }

// Each bound has its own threshold. The Gaussian one is sharpest between the two sides, and its
// errors are the ones returned. The one for any noise needs a threshold in the tail. If the scores
// `are_normal`, the pilot's mean and spread place that one, which takes far fewer runs.
AuditBound bound_by_canary(const SideScores& scores, const Claim& claim, bool are_normal);

// What so many trials would show, typically, of a Gaussian mechanism that spends the whole claim.
// NaN where nothing is claimed, or no such noise exists.
EpsilonBounds canary_reach(const Claim& claim, int trials);

}  // namespace tacit
