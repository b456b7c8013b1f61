// The Renyi accountant of the Poisson-subsampled Gaussian mechanism.
#pragma once

#include <cstdint>
#include <vector>

namespace tacit {

// Each of `steps` rounds takes every record with probability `sample_rate`.
struct Sampling {
  double sample_rate = 1;
  std::int64_t steps = 1;

  auto operator<=>(const Sampling&) const = default;  // NOLINT(modernize-use-nullptr)
};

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

// The least sigma, to 1e-7 of itself, that spends at most `epsilon`. It never overspends.
// Throws std::domain_error where no sigma between 1e-4 and 1e8 will do.
double calibrate_sigma(const Sampling& sampling, double epsilon, double delta);

}  // namespace tacit
