// The paper's histogram estimate of the KL rate, on a grid over the range of two files.
#pragma once

#include <cmath>
#include <string>

#include "host/data/traces/comparison.h"

namespace tacit {

struct GridKl {
  double nats = NAN;
  double baseline = NAN;      // With the units dealt at random into two sets of the same sizes.
  std::string left_out = {};  // Why, where there is no estimate.
};

GridKl grid_kl(const Comparison& comparison);

}  // namespace tacit
