// How well scores per transition tell two sets of episodes apart, by the length of what is seen.
#pragma once

#include <array>
#include <vector>

namespace tacit {

// 1, 2, 5, 10, 20 and so on below `longest`, and then `longest`.
std::vector<int> round_lengths(int longest);

// Scores by episode. The reference's come first.
using EpisodeScores = std::vector<std::vector<float>>;
using Samples = std::array<EpisodeScores, 2>;

// The mean score of each whole window of this length; with 0, of each episode.
EpisodeScores window_means(const EpisodeScores& scores, int length);

struct Auc {
  double value, low, high;  // With a 95% interval.
  std::array<std::size_t, 2> windows;
};

// The chance that an observed window outscores one of the reference, with ties as half. Each side
// needs two episodes or more.
Auc area_under_curve(const Samples& windows);

}  // namespace tacit
