// The Renyi accountant of the Poisson-subsampled Gaussian mechanism.
#pragma once

#include <vector>

#include "privacy/accountant.h"

namespace tacit {

// The Renyi divergence of one round (Mironov, Talwar and Zhang 2019, Section 3.3).
double renyi_divergence(double sample_rate, double sigma, double order);

// 1.1 to 10.9 by 0.1, then 12 to 63, as in Opacus.
std::vector<double> standard_orders();

// The best epsilon over these orders, by Theorem 21 of Balle et al. 2020.
double rdp_epsilon(const Sampling& sampling, double sigma, double delta,
                   const std::vector<double>& orders);

// The same over the standard orders, and over higher ones for as long as they help. The standard
// ones alone cannot show less than 0.103 at delta = 1e-5.
double rdp_epsilon(const Sampling& sampling, double sigma, double delta);

}  // namespace tacit
