// Ridge regression of the class on the features' ranks. It adds up many faint signs, where trees
// would need more examples to find any.
#pragma once

#include "privacy/binned_examples.h"

namespace tacit {

class RankRegression {
 public:
  explicit RankRegression(const BinnedExamples& examples);

  // Higher for the second class, for an example's bins.
  double score(std::span<const std::uint8_t> placed) const;

 private:
  using ByBin = std::array<float, BinnedExamples::kMostBins>;

  std::vector<ByBin> terms_;  // By feature.
};

}  // namespace tacit
