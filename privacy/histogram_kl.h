// The KL rate as Tian et al. estimate it, from counts of transitions between the cells of a grid.
#pragma once

#include "kernels/kernel.h"

namespace tacit {

// Keys are from * cells + to. The reference's conditional is smoothed by 0.001 per cell: skipping
// the cells that it never visits would give 0 for the agent that is easiest to detect.
double histogram_kl(const Histogram& own, const Histogram& reference, int cells);

}  // namespace tacit
