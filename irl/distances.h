// How close a recovered reward is to the true one. A measure is NaN where it is undefined, as for
// the correlation with a constant.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "irl/reward_space.h"
#include "tacit/attack.h"

namespace tacit {

constexpr std::array<std::pair<const char*, double Distances::*>, 6> kMeasures = {{
    {"l1", &Distances::l1},
    {"l2", &Distances::l2},
    {"linf", &Distances::linf},
    {"sign_changes", &Distances::sign_changes},
    {"correlation", &Distances::correlation},
    {"starc", &Distances::starc},
}};

double correlation(std::span<const double> first, std::span<const double> second);
double correlation_or_zero(std::span<const double> first, std::span<const double> second);

Distances reward_distances(const RewardSpace& space, std::span<const double> truth,
                           std::span<const double> guess);

// A failed or degenerate attack has none.
Distances recovery_distances(const RewardSpace& space, std::span<const double> truth,
                             const Recovery& recovery);

}  // namespace tacit
