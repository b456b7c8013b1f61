// Bounds epsilon by the scores of trainings without a canary, and with it.
#pragma once

#include "privacy/audit/verdict.h"

namespace tacit {

// Without the canary, and then with it. A failed training has NaN.
using CanarySides = std::array<std::vector<double>, 2>;

// The first fifth of each side is a pilot, which places the thresholds and is not scored.
inline std::size_t with_pilot(std::size_t trials) { return trials + trials / 4; }

// The more is known of the scores, the fewer trials a bound takes.
enum class ScoreShape {
  kUnknown,
  kBell,    // The pilot's mean and spread can place a threshold in the tail.
  kLinear,  // In the noise, so they are normal if it is, and their means give the Gaussian bound.
};

// The bound for any noise needs a threshold in the tail. The Gaussian one is sharpest between the
// two sides, and the errors that are returned are those at that threshold.
AuditBound bound_by_canary(const CanarySides& scores, const Claim& claim, ScoreShape shape);

// What so many trials would show, typically, of a Gaussian mechanism that spends the whole claim.
// NaN where nothing is claimed, or no such noise exists.
EpsilonBounds canary_reach(const Claim& claim, int trials, ScoreShape shape);

}  // namespace tacit
