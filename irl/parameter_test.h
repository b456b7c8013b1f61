// Whether a policy gives away the parameters of its world, judged by shadows of known worlds.
#pragma once

#include "irl/shadow_regression.h"
#include "tacit/shadows.h"

namespace tacit {

struct SecretParameter {
  WeightRange range;
  bool is_whole = false;
  double truth = 0;
  std::vector<double> of_shadows = {};  // Drawn evenly from the range, each on its own.
};

// There are at least kLeastDraws shadows. With the policy's own trainer, a parameter leaks if the
// shadows give it away and the policy's estimate is near the truth. With another, what the shadows
// give away proves nothing, and only that estimate counts.
std::vector<CheckedParameter> test_parameters(std::span<const SecretParameter> secrets,
                                              std::span<const PolicyView> views,
                                              bool is_own_trainer);

}  // namespace tacit
