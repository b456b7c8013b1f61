// Confidence bounds, and what a test's errors prove about epsilon.
#pragma once

namespace tacit {

constexpr double kAuditConfidence = 0.95;

struct ErrorCount {
  int errors = 0;
  int trials = 0;
};

// The Clopper-Pearson upper bound on the error rate. It fails with a chance of 2.5%, so that two
// hold together at kAuditConfidence.
double error_rate_bound(ErrorCount count);

// The 97.5% point of Student's t.
double student_quantile(int degrees_of_freedom);

// From a test's errors on each of two neighbours. At least 0.
double epsilon_lower_bound(ErrorCount first, ErrorCount second, double delta);

}  // namespace tacit
