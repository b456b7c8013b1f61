// Tells, from a released policy alone, which of two rewards it was trained on.
#pragma once

#include <optional>

#include "irl/attack.h"
#include "privacy/distinguisher.h"

namespace tacit {

// Independent trainings on each of the two rewards. One that failed has an empty policy.
using Releases = std::array<std::vector<SeenPolicy>, 2>;

// The fewest per reward that leave something to fit, to choose and to score.
constexpr int kLeastTrials = 5;

// A test that needs no fitting: a policy that takes this action here is of the second reward.
struct Cue {
  int state = 0;
  int action = 0;
};

// A fifth of the runs fits the test's weights, and a fifth chooses among its forms and thresholds.
// The rest, which neither has seen, are scored once. With a cue, all are scored.
AuditBound audit_releases(const Mdp& mdp, const Releases& releases, double delta,
                          std::optional<Cue> cue = {});

// Each side's share of policies that show the cue, as a normal score. Half a policy is added either
// way, so that it is finite.
std::array<double, 2> cue_scores(const Mdp& mdp, const Releases& releases, Cue cue);

// The one that tells the sides apart best.
Cue plainest_cue(const Mdp& mdp, const Releases& releases);

// How plainly the two sides differ. It ranks pairs of rewards, and proves nothing.
double separation(const Mdp& mdp, const Releases& releases);

}  // namespace tacit
