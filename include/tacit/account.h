// tacit account: turns DP-SGD's noise into epsilon, or epsilon into noise.
#pragma once

#include <cstdint>
#include <optional>

#include "tacit/context.h"

namespace tacit {

// Give either `sigma` or `epsilon`.
struct AccountRequest {
  double sample_rate = 0;  // The chance that a step takes a record.
  std::int64_t steps = 0;
  double delta = 1e-5;
  std::optional<double> sigma = {};  // In units of the clip norm.
  std::optional<double> epsilon = {};
  std::string accountant = "rdp";
};

struct AccountResult {
  double sigma;
  double epsilon;
  std::string privacy_unit;  // "record", or without noise "none".
  // "rdp" where that accountant gave epsilon, since the one that was asked for could do no better.
  std::string fallback = {};
};

AccountResult account(const AccountRequest& request, const Context& context = {});

// The deviation of Gaussian noise that hides one change of this L2 size. It is 0 at an epsilon of
// infinity.
double gaussian_noise(double epsilon, double delta = 1e-5, double sensitivity = 1);

}  // namespace tacit
