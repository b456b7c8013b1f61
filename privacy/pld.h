// The privacy-loss-distribution accountant of the Poisson-subsampled Gaussian mechanism.
#pragma once

#include "privacy/accountant.h"

namespace tacit {

// Every approximation errs upwards. Where the Renyi bound is lower, as for a delta near the FFT's
// rounding, that is returned.
double pld_epsilon(const Sampling& sampling, double sigma, double delta);

}  // namespace tacit
