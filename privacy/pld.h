// The privacy-loss-distribution accountant of the Poisson-subsampled Gaussian mechanism.
#pragma once

#include "privacy/accountant.h"

namespace tacit {

// Every approximation errs upwards. Where the Renyi bound is lower, as for a delta near the FFT's
// rounding, that is returned.
double pld_epsilon(const Sampling& sampling, double sigma, double delta);

// The least noise on the sampled steps with which they and one Gaussian mechanism, whose deviation
// is `other_sigma`, together meet the budget. Answers are remembered. Throws std::domain_error.
double sigma_beside_gaussian(const Sampling& sampling, double other_sigma, double epsilon,
                             double delta);

}  // namespace tacit
