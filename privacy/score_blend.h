// Chooses among rival classifiers, and a weighted sum of them, by their scores on known examples.
#pragma once

#include <optional>

#include "privacy/auc.h"

namespace tacit {

using RivalScores = std::vector<SideScores>;  // By rival, all for the same examples.

class ScoreBlend {
 public:
  // No rival may have trained on these examples.
  explicit ScoreBlend(const RivalScores& known);

  // Nothing where the sum was chosen.
  std::optional<std::size_t> sole_rival() const { return sole_rival_; }
  SideScores apply(const RivalScores& rivals) const;

 private:
  std::vector<double> weights_;
  std::optional<std::size_t> sole_rival_;
};

}  // namespace tacit
