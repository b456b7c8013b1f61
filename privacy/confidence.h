// Confidence bounds, and what a test's errors prove about epsilon.
#pragma once

namespace tacit {

constexpr double kAuditConfidence = 0.95;

struct ErrorCount {
  int errors = 0;
  int trials = 0;
};

// The Clopper-Pearson upper bound on the error rate, which fails with this probability.
double error_rate_bound(ErrorCount count, double probability = 0.025);

// The 97.5% point of Student's t.
double student_quantile(double degrees_of_freedom);

// 1 - Phi.
double normal_share_above(double deviations);

// Phi^-1.
double normal_quantile(double level);

// Both are at least 0, and they hold together at kAuditConfidence.
struct EpsilonBounds {
  double lower = 0;     // For any mechanism.
  double gaussian = 0;  // If the errors trade off as a Gaussian mechanism's do (Nasr et al. 2023).
};

// From a test's errors on each of two neighbours.
EpsilonBounds epsilon_bounds(ErrorCount first, ErrorCount second, double delta);

// A little below the bound for any mechanism, and far quicker: for choosing among tests.
double rough_epsilon_bound(ErrorCount first, ErrorCount second, double delta);

// What that many trials would show at their expected errors, if the mechanism is Gaussian with a
// sensitivity of `mu` deviations, and the test names the second side on `alarms` of the first's.
EpsilonBounds expected_bounds(double mu, double alarms, int trials, double delta);

}  // namespace tacit
