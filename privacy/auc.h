// How well scores tell two sets of episodes apart.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "tacit/eavesdrop.h"

namespace tacit {

// 1, 2, 5, 10, 20 and so on below `longest`, and then `longest`.
std::vector<int> round_lengths(int longest);

// In each pair, the reference's come first.
using SideScores = std::array<std::vector<float>, 2>;
// Scores of windows, by the independent unit that they are of.
using EpisodeScores = std::vector<std::vector<float>>;
using Samples = std::array<EpisodeScores, 2>;

double plain_auc(SideScores scores);

// Each side needs two units or more.
Auc area_under_curve(const Samples& windows);

// The mean over folds, each scored by a classifier that trained on the others. Each fold needs a
// unit of each side. A unit counts as `trials_per_unit` trials in which to see the sides overlap.
Auc cross_validated_auc(std::span<const Samples> folds, int trials_per_unit);

}  // namespace tacit
