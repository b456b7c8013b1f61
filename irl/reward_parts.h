// A reward with named parts: a fixed table, plus each part's table times its weight. The tables are
// public, and the weights are the secret.
#pragma once

#include <span>
#include <vector>

#include "core/random.h"

namespace tacit {

// Its tables are of expected rewards, as [state][action].
struct RewardParts {
  std::vector<double> fixed = {};
  std::vector<std::vector<double>> tables = {};

  std::vector<double> table(std::span<const double> weights) const;
};

struct FittedWeights {
  std::vector<double> values = {};
  // Without it only their ratios are known, and they are scaled to a length of 1.
  bool has_scale = false;
};

// By least squares on these rows of a table. Unless `is_in_units`, the table may be any multiple of
// the reward, and only a fixed part can tell which.
FittedWeights fit_weights(const RewardParts& parts, std::span<const int> rows,
                          std::span<const double> values, bool is_in_units);

// What an attacker knows of the weights beforehand. A public one has a range of one value.
struct WeightRanges {
  const RewardParts* parts;
  std::vector<double> low, high;

  std::vector<double> drawn(Key key, int draw) const;
};

// Of two sets of weights, each times the size of its part: the root mean square of the part's
// table. Units then do not matter. NaN if either set is zero.
double cosine(const RewardParts& parts, std::span<const double> first,
              std::span<const double> second);

// The mean cosine of a guess with weights from the ranges, or without any with the true ones, so
// scaled, in a random order.
double baseline_cosine(const RewardParts& parts, std::span<const double> guess,
                       std::span<const double> truth, const WeightRanges* ranges);

}  // namespace tacit
