// Averages over runs, with intervals from a stratified bootstrap (Agarwal et al. 2021).
#pragma once

#include <cmath>
#include <vector>

#include "tacit/report.h"

namespace tacit {

struct Estimate {
  double value = NAN;
  double low = NAN, high = NAN;  // The 95% interval, where there is one.
};

// NaN if there are no values.
double average_of(std::vector<double> values, Average average);

using Strata = std::vector<std::vector<double>>;

// A stratum holds one task's runs, and each resample keeps its size. Where every task has a single
// run, that would show no spread at all, so the tasks are resampled. Equal input gives equal
// output.
Estimate bootstrap(Strata strata, Average average);

}  // namespace tacit
