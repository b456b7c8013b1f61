// The standard normal distribution in float64, far into its tails.
#pragma once

#include <cmath>

#include "core/annotations.h"

namespace tacit {

constexpr double kLogRootTwoPi = 0.9189385332046728;

// ln Phi(x). Far out erfc underflows, so Mills' ratio takes over by its asymptotic series.
TACIT_INLINE double log_normal_cdf(double x) {
  constexpr double kRootHalf = 0.7071067811865476;
  if (x > -30) {
    const double tail = 0.5 * erfc(fabs(x) * kRootHalf);
    return x > 0 ? log1p(-tail) : log(tail);
  }
  const double r = 1 / (x * x);
  return -0.5 * x * x - kLogRootTwoPi + log((1 + r * (-1 + r * (3 + r * (-15 + r * 105)))) / -x);
}

}  // namespace tacit
