// The p-value of the decoy test. If the truth is one more draw of the decoys, it is exact for any
// policy that was made without it.
#pragma once

#include <vector>

namespace tacit {

// [reward][score], with the true reward first.
using ScoreTable = std::vector<std::vector<double>>;

// Each reward is ranked on each score, with ties against it. This is how many, the truth among
// them, have a best rank that is as good as the truth's. Divided by their number, it is the
// p-value.
int combined_rank(const ScoreTable& table);

// Adds one world's scores to a total over several, as far as that has room, and each world with an
// equal say.
void add_standardised(ScoreTable& total, const ScoreTable& table);

}  // namespace tacit
