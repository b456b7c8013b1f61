// How well scores per transition tell two sets of episodes apart, by the length of what is seen.
#pragma once

#include <array>
#include <vector>

#include "tacit/eavesdrop.h"

namespace tacit {

// 1, 2, 5, 10, 20 and so on below `longest`, and then `longest`.
std::vector<int> round_lengths(int longest);

// Scores by episode, and those by group.
using EpisodeScores = std::vector<std::vector<float>>;
using GroupScores = std::vector<EpisodeScores>;
// Each side's windows, by the independent unit that they are of. The reference's come first.
using Samples = std::array<EpisodeScores, 2>;

// By group, the mean score of each whole window of this length; with 0, of each episode.
Samples window_means(const std::array<GroupScores, 2>& scores, int length);

// Each side needs two units or more.
Auc area_under_curve(const Samples& windows);

}  // namespace tacit
