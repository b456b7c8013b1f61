// The analytic Gaussian mechanism (Balle and Wang 2018, Theorem 8), at an L2 sensitivity of 1.
#pragma once

namespace tacit {

// The exact delta of noise of deviation `sigma`, at `epsilon`.
double gaussian_delta(double sigma, double epsilon);

// The least deviation that gives (epsilon, delta). Throws std::domain_error.
double gaussian_sigma(double epsilon, double delta);

// What noise of the form z[t] - correlation * z[t - 1] must be multiplied by, over so many steps,
// to hide a record that one step uses. Undoing the differences leaves independent noise, on sums
// that hold the record with the weights 1, correlation, correlation^2 and so on. This is their
// norm.
double correlated_noise_gain(double correlation, int steps);

// The least epsilon that this deviation gives at `delta`.
double gaussian_epsilon(double sigma, double delta);

}  // namespace tacit
