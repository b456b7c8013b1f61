// An eavesdropper who knows no policy: it learns to tell two files' transitions apart on some
// episodes, and scores the others.
#pragma once

#include "host/input/trajectory_file.h"
#include "kernels/launch/backend.h"
#include "privacy/auc.h"

namespace tacit {

// One to train on, and two to give the score a variance.
constexpr std::size_t kLeastEpisodes = 3;

using TwoFiles = std::array<Trajectories, 2>;

// A third of each file's episodes train, chosen by their names. Returns the others' scores.
Samples held_out_scores(const TwoFiles& files, std::int64_t seed, Backend& backend,
                        const OnProgress& check);

}  // namespace tacit
