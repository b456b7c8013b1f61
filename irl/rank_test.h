// The one test of whether a reward leaks: the truth is ranked among draws of a null, which are
// scored as the truth is. The p-value is exact if the truth is one more such draw.
//
// `check` and reports draw decoy rewards and blind policies. `attack` draws shuffled rewards and
// random policies. Against several nulls, the largest p-value counts.
#pragma once

#include <vector>

namespace tacit {

constexpr double kLeakLevel = 0.05;
// With fewer, no p-value can reach that level.
constexpr int kLeastDraws = 19;

// [draw][score], with the truth first. A higher score is a better fit.
using ScoreTable = std::vector<std::vector<double>>;

struct TruthRank {
  int rank;
  double p_value;  // The rank, over the number of rows.
};

// Each row is ranked on each score, with ties against it, and keeps its best rank. The truth's rank
// is the number of rows whose best is as good as the truth's, its own included.
TruthRank rank_truth(const ScoreTable& table);

// Adds one world's scores to a total over several, so that each world has an equal say. Scores for
// which the total has no column are left out.
void add_standardised(ScoreTable& total, const ScoreTable& table);

}  // namespace tacit
