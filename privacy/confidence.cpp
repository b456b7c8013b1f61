#include "privacy/confidence.h"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace tacit {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double error_rate_bound(ErrorCount count) {
  if (count.errors >= count.trials) return 1;
  return boost::math::ibetac_inv(count.errors + 1.0, 1.0 * (count.trials - count.errors),
                                 (1 - kAuditConfidence) / 2, InDoubles());
}

double student_quantile(int degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  0.975);
}

double epsilon_lower_bound(ErrorCount first, ErrorCount second, double delta) {
  const double one = error_rate_bound(first);
  const double other = error_rate_bound(second);
  return std::log(std::max({1.0, (1 - delta - one) / other, (1 - delta - other) / one}));
}

}  // namespace tacit
