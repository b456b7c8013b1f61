// The paper's histogram estimate of the KL rate, on a grid over the range of two files.
#pragma once

#include <cmath>
#include <string>

#include "host/eavesdrop/classify.h"

namespace tacit {

struct GridKl {
  double nats = NAN;
  double chance = NAN;        // One half of the reference against the other, which errs upwards.
  std::string left_out = {};  // Why, where there is no estimate.
};

GridKl grid_kl(const TwoFiles& files);

}  // namespace tacit
