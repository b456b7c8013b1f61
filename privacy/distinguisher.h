// An audit's statistics. A test scores what each of two neighbours released, and names the second
// neighbour where a score is above a threshold. How a release is scored is no matter here.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "privacy/confidence.h"

namespace tacit {

struct AuditBound {
  std::array<ErrorCount, 2> scored;
  EpsilonBounds epsilon;
  double epsilon_limit = 0;  // What a test without errors would have shown.
};

struct ThresholdChoice {
  double threshold = 0;
  // Roughly the bound on epsilon, and then minus the errors, which decide where few runs show none.
  std::pair<double, double> merit{-1, 0};
};

class AuditScores {
 public:
  // A score per training on each neighbour. A failed training has NaN, and counts as an error.
  explicit AuditScores(std::array<std::vector<double>, 2> scores);

  std::array<ErrorCount, 2> errors(double threshold) const;
  ThresholdChoice best_threshold(double delta) const;
  // It holds only if neither the threshold nor the scoring was chosen by these trainings.
  AuditBound bound(double threshold, double delta) const;

 private:
  std::array<std::vector<double>, 2> sorted_;  // Without the failed trainings.
  std::array<int, 2> runs_{};
};

}  // namespace tacit
