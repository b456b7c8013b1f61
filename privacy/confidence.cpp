#include "privacy/confidence.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

#include "core/normal.h"
#include "privacy/gaussian.h"

namespace tacit {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double epsilon_of_rates(double one, double other, double delta) {
  return std::log(std::max({1.0, (1 - delta - one) / other, (1 - delta - other) / one}));
}

}  // namespace

double error_rate_bound(ErrorCount count, double probability) {
  if (count.errors >= count.trials) return 1;
  return boost::math::ibetac_inv(count.errors + 1.0, 1.0 * (count.trials - count.errors),
                                 probability, InDoubles());
}

double student_quantile(double degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  0.975);
}

double normal_share_above(double deviations) { return std::exp(log_normal_cdf(-deviations)); }

double normal_quantile(double level) {
  return quantile(boost::math::normal_distribution<double, InDoubles>(), level);
}

// Each rate's exact binomial tail gives a normal score, and the two are independent. Their positive
// parts lie within this radius with a probability of 95% or more. Unlike two separate bounds, that
// disc does not pay for both rates being unlucky at once. The bounds are the least over its rim,
// which is cut into arcs, each taken at its outer corner.
EpsilonBounds epsilon_bounds(ErrorCount first, ErrorCount second, double delta) {
  constexpr double kRadius = 2.0569;
  constexpr int kArcs = 128;
  const auto bound = [](ErrorCount count, int arc) {
    const double score = kRadius * std::sin(std::numbers::pi / 2 * arc / kArcs);
    return error_rate_bound(count, normal_share_above(score));
  };
  double lower = HUGE_VAL;
  double mu = HUGE_VAL;
  for (int arc = 0; arc < kArcs; ++arc) {
    const double one = bound(first, arc + 1);
    const double other = bound(second, kArcs - arc);
    if (one + other >= 1) return {};
    lower = std::min(lower, epsilon_of_rates(one, other, delta));
    mu = std::min(mu, -normal_quantile(one) - normal_quantile(other));
  }
  // At δ = 0 no Gaussian mechanism has a finite ε.
  return {lower, delta > 0 ? gaussian_epsilon(1 / mu, delta) : 0};
}

double rough_epsilon_bound(ErrorCount first, ErrorCount second, double delta) {
  return epsilon_of_rates(error_rate_bound(first), error_rate_bound(second), delta);
}

EpsilonBounds expected_bounds(double mu, double alarms, int trials, double delta) {
  const auto counted = [&](double rate) {
    return ErrorCount{static_cast<int>(std::lround(rate * trials)), trials};
  };
  return epsilon_bounds(counted(alarms), counted(normal_share_above(normal_quantile(alarms) + mu)),
                        delta);
}

}  // namespace tacit
