#include "privacy/accountant.h"

#include <array>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include <boost/math/tools/toms748_solve.hpp>

#include "core/memo.h"
#include "privacy/pld.h"
#include "privacy/rdp.h"

namespace tacit {

std::span<const Accountant> accountants() {
  static constexpr std::array kAccountants = {
      Accountant{"rdp", "Rényi differential privacy", rdp_epsilon},
      Accountant{"pld", "the privacy loss distribution: tighter, and slower", pld_epsilon},
  };
  return kAccountants;
}

std::string fallback_of(const Accountant& accountant, const Sampling& sampling, double sigma,
                        double delta) {
  if (accountant.name == "rdp" || sigma == 0) return {};
  const double renyi = rdp_epsilon(sampling, sigma, delta);
  return renyi > 0 && accountant.epsilon(sampling, sigma, delta) == renyi ? "rdp" : "";
}

double least_sigma(const std::function<double(double)>& overspent, double guess) {
  double low = guess;
  double high = guess;
  double at_low = overspent(guess);
  double at_high = at_low;
  while (at_high > 0) {
    low = high;
    at_low = at_high;
    high *= 4;
    if (high > 1e8) throw std::domain_error("no noise level can be shown to reach so small an ε");
    at_high = overspent(high);
  }
  while (at_low <= 0) {
    high = low;
    at_high = at_low;
    low /= 4;
    if (low < 1e-4) throw std::domain_error("so large an ε means no privacy; write inf");
    at_low = overspent(low);
  }
  std::uintmax_t iterations = 200;
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-7 * b; };
  return boost::math::tools::toms748_solve(overspent, low, high, at_low, at_high, close, iterations)
      .second;
}

double calibrate_sigma(const Sampling& sampling, double epsilon, double delta,
                       const Accountant& accountant) {
  static Memo<std::tuple<std::string_view, Sampling, double, double>, double> sigmas(100'000);
  return *sigmas.get({accountant.name, sampling, epsilon, delta}, [&] {
    return least_sigma(
        [&](double sigma) { return accountant.epsilon(sampling, sigma, delta) - epsilon; });
  });
}

}  // namespace tacit
