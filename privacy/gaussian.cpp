#include "privacy/gaussian.h"

#include <boost/math/tools/roots.hpp>

#include "core/normal.h"
#include "privacy/accountant.h"

namespace tacit {

double gaussian_delta(double sigma, double epsilon) {
  const double first = log_normal_cdf(0.5 / sigma - epsilon * sigma);
  const double second = epsilon + log_normal_cdf(-0.5 / sigma - epsilon * sigma);
  return second < first ? -std::exp(first) * std::expm1(second - first) : 0;
}

double gaussian_sigma(double epsilon, double delta) {
  return least_sigma([&](double sigma) { return gaussian_delta(sigma, epsilon) - delta; });
}

double correlated_noise_gain(double correlation, int steps) {
  return std::sqrt((1 - std::pow(correlation, 2.0 * steps)) / (1 - correlation * correlation));
}

double gaussian_epsilon(double sigma, double delta) {
  const auto excess = [&](double epsilon) { return gaussian_delta(sigma, epsilon) - delta; };
  if (excess(0) <= 0) return 0;
  double high = 1;
  while (excess(high) > 0) high *= 2;
  return boost::math::tools::bisect(excess, 0.0, high,
                                    boost::math::tools::eps_tolerance<double>(30))
      .second;
}

}  // namespace tacit
