// The accountants of the Poisson-subsampled Gaussian mechanism, and calibration against any.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace tacit {

// Each of `steps` rounds takes every record with probability `sample_rate`.
struct Sampling {
  double sample_rate = 1;
  std::int64_t steps = 1;

  auto operator<=>(const Sampling&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Accountant {
  std::string_view name;
  std::string_view description;
  double (*epsilon)(const Sampling&, double sigma, double delta);  // An upper bound.
};

// The default comes first.
std::span<const Accountant> accountants();

// "rdp" where another accountant could show no smaller epsilon, and so gave that one's. Else empty.
std::string fallback_of(const Accountant& accountant, const Sampling& sampling, double sigma,
                        double delta);

// The least sigma, to 1e-7 of itself, at which overspent(sigma) is at most 0. It never overspends.
// Throws std::domain_error where no sigma between 1e-4 and 1e8 will do.
double least_sigma(const std::function<double(double)>& overspent, double guess = 1);

// The same for an accountant and a budget. Answers are remembered.
double calibrate_sigma(const Sampling& sampling, double epsilon, double delta,
                       const Accountant& accountant = accountants().front());

}  // namespace tacit
