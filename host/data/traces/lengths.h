// One agent that is watched for longer gets further, and must not pass for another.
#pragma once

#include "host/data/traces/comparison.h"
#include "tacit/eavesdrop.h"

namespace tacit {

struct Lengths {
  std::array<double, 2> median_steps;
  Auc auc;  // Of the lengths alone, with longer as the sign of the observed agent.
};

// Measures the episodes' lengths. Where they plainly differ between the files, it then pairs the
// episodes by rank, and keeps of each pair the times that both have.
Lengths equalise_lengths(Comparison& comparison);

}  // namespace tacit
