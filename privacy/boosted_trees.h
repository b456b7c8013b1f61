// Gradient-boosted trees for the logistic loss, by Newton steps on histograms (Chen and Guestrin
// 2016). Each tree sees a random part of the features.
#pragma once

#include "core/random.h"
#include "privacy/binned_examples.h"

namespace tacit {

class BoostedTrees {
 public:
  BoostedTrees(const BinnedExamples& examples, int trees, Key key);

  // The log-odds of the second class, for an example's bins.
  double score(std::span<const std::uint8_t> placed) const;

 private:
  static constexpr int kDepth = 4;
  static constexpr int kLeaves = 1 << kDepth;

  // Bins above `last_left` go right. As it stands, it sends all to the left.
  struct Fork {
    std::uint32_t feature = 0;
    std::uint8_t last_left = BinnedExamples::kMostBins;
  };
  struct Tree {
    std::array<Fork, kLeaves> forks;  // From 1 on. Fork i leads to 2i and 2i + 1.
    std::array<float, kLeaves> leaves;
  };
  class Grower;

  std::vector<Tree> trees_;
};

}  // namespace tacit
