// What each measure can be, so that no interval goes beyond that.
#pragma once

#include <cmath>
#include <string>

namespace tacit {

struct MeasureRange {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  bool has_long_tail = false;  // It is never negative, and a rare run may give far more.
};

// Of a column whose range is the same in every world.
MeasureRange range_of_column(std::string_view column);

// Of an episode's return in a built-in simulator, unless a parameter is negative and turns a cost
// into a gain.
MeasureRange range_of_return(std::string_view world);

}  // namespace tacit
