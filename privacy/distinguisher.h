// Tells, from a released policy alone, which of two rewards it was trained on.
#pragma once

#include <array>

#include "irl/attack.h"
#include "privacy/confidence.h"

namespace tacit {

// Independent trainings on each of the two rewards. One that failed has an empty policy.
using Releases = std::array<std::vector<Observation>, 2>;

// The fewest per reward that leave something to fit, to choose and to score.
constexpr int kLeastTrials = 5;

struct AuditBound {
  std::array<ErrorCount, 2> scored;  // A failed training counts as an error.
  double epsilon_lower = 0;
  double epsilon_limit = 0;  // What a test without errors would have shown.
};

// A fifth of the runs fits the test's weights, and a fifth chooses among its forms and thresholds.
// The rest, which neither has seen, are scored once.
AuditBound audit_releases(const Mdp& mdp, const Releases& releases, double delta);

// How plainly the two sides differ. It ranks pairs of rewards, and proves nothing.
double separation(const Mdp& mdp, const Releases& releases);

}  // namespace tacit
