// A small net that tells two files' single transitions apart. A window scores the mean of its own.
#pragma once

#include "host/eavesdrop/folds.h"
#include "kernels/launch/backend.h"

namespace tacit {

// By file, and by the row at which a transition begins.
using StepScores = std::array<std::vector<float>, 2>;

// Each transition is scored by a net that trained on its fold's teachers.
StepScores score_steps(const Comparison& comparison, std::span<const Fold> folds, Key key,
                       Backend& backend, const OnProgress& check);

}  // namespace tacit
