// How well scores per transition tell two sets of episodes apart, by the length of what is seen.
#pragma once

#include <array>
#include <vector>

#include "tacit/eavesdrop.h"

namespace tacit {

// 1, 2, 5, 10, 20 and so on below `longest`, and then `longest`.
std::vector<int> round_lengths(int longest);

// Scores by episode. The reference's come first.
using EpisodeScores = std::vector<std::vector<float>>;
using Samples = std::array<EpisodeScores, 2>;

// The mean score of each whole window of this length; with 0, of each episode.
EpisodeScores window_means(const EpisodeScores& scores, int length);

// Each side needs two episodes or more.
Auc area_under_curve(const Samples& windows);

}  // namespace tacit
