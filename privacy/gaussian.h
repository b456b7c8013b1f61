// The analytic Gaussian mechanism (Balle and Wang 2018, Theorem 8), at an L2 sensitivity of 1.
#pragma once

namespace tacit {

// The exact delta of noise of deviation `sigma`, at `epsilon`.
double gaussian_delta(double sigma, double epsilon);

// The least deviation that gives (epsilon, delta). Throws std::domain_error.
double gaussian_sigma(double epsilon, double delta);

// The least epsilon that this deviation gives at `delta`.
double gaussian_epsilon(double sigma, double delta);

}  // namespace tacit
