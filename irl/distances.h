// How close a recovered reward is to the true one. A measure is NaN where it is undefined, as for
// the correlation with a constant.
#pragma once

#include <span>

#include "envs/mdp.h"

namespace tacit {

struct Distances {
  double l1, l2, linf;  // After scaling both rewards to 1 in the same norm.
  int sign_changes;
  double correlation;
  double starc;  // Skalse et al. 2023: it ignores shaping, and runs from 0 to 2.
};

double correlation(std::span<const double> first, std::span<const double> second);

// Both rewards are paid on entering a state; `dynamics` gives the rest.
Distances reward_distances(const Mdp& dynamics, std::span<const double> truth,
                           std::span<const double> guess);

}  // namespace tacit
