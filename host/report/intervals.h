// Averages over runs, with intervals that hold for few seeds: Student's t, on the spread among the
// seeds of each task.
#pragma once

#include <cmath>
#include <vector>

#include "tacit/report.h"

namespace tacit {

// With fewer, the runs themselves say more than an interval does.
constexpr std::size_t kRunsForInterval = 5;

struct Estimate {
  double value = NAN;
  double low = NAN, high = NAN;    // The 95% interval, where there is one.
  bool is_of_few_runs = false;     // The interval is then too wide to be worth drawing.
  std::vector<double> seeds = {};  // Each one's own value, where there are few but not one.
};

// NaN if there are no values.
double average_of(std::vector<double> values, Average average);

// Runs that share their random draws count as one replicate.
using Replicate = std::vector<double>;
// The independent replicates of each task.
using Strata = std::vector<std::vector<Replicate>>;

// Where every task has one replicate, the spread between the tasks stands in. There is no interval
// where no spread was seen, since equal seeds may be luck.
Estimate estimate_of(const Strata& strata, Average average);

// The same for a measure that is never negative, and of which a rare run may give far more than
// any that was seen. The upper end may be infinite.
Estimate long_tailed_estimate_of(const Strata& strata, Average average);

}  // namespace tacit
