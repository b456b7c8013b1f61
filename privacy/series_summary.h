// Describes a stretch of one variable by a fixed count of numbers, whatever its length and gaps.
#pragma once

#include <vector>

namespace tacit {

// Each has an entry per transition, and there is at least one.
struct Readings {
  std::vector<double> before, after;
  std::vector<double> times;  // From 0 to below 1, as a share of the usual stretch.
};

// Appends its moments. Then, each in at most `detail` numbers: its course in time, sums over its
// parts, its sorted values, its sorted changes and their sizes, and how its changes echo.
// Without `shows_level`, a constant that is added to the series changes none of them.
void summarise_series(const Readings& series, int detail, bool shows_level,
                      std::vector<double>& summary);

}  // namespace tacit
