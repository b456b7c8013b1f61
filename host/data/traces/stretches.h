// Neighbouring pieces of a run are alike, so a test that took them as independent would tell any
// two runs of one agent apart.
#pragma once

#include <span>

#include "host/data/traces/comparison.h"

namespace tacit {

// Whether some variable begins each episode where the one before left it, or keeps its level or
// the size of its changes.
bool episodes_continue(const Episodes& file);

// Groups the pieces of these files into stretches that are about independent. It marks the
// variables that wander or drift.
void join_into_stretches(Comparison& comparison, std::span<Trajectories* const> runs);

}  // namespace tacit
