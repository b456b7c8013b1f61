// Comparisons that fail on NaN.
#pragma once

#include <algorithm>
#include <cmath>

namespace tacit::test {

// The largest difference, over the largest expected magnitude.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size() || expected.empty()) return HUGE_VAL;
  double error = 0;
  double scale = 1e-30;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double difference =
        std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
    if (std::isnan(difference)) return HUGE_VAL;
    error = std::max(error, difference);
    scale = std::max(scale, std::abs(static_cast<double>(expected[i])));
  }
  return error / scale;
}

}  // namespace tacit::test
