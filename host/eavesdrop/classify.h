// An eavesdropper who knows no policy: it learns to tell two files' transitions apart on some
// episodes, and scores the others.
#pragma once

#include "host/eavesdrop/comparison.h"
#include "kernels/launch/backend.h"
#include "privacy/auc.h"

namespace tacit {

// A third of each file's units train. Returns the scores of the others' transitions.
std::array<GroupScores, 2> held_out_scores(const Comparison& comparison, std::int64_t seed,
                                           Backend& backend, const OnProgress& check);

}  // namespace tacit
