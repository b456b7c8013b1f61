#include "tacit/account.h"

#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "privacy/accountant.h"
#include "verbs/certificate.h"
#include "verbs/world.h"

namespace tacit {
namespace {

void require(bool holds, const std::string& flag, double value, const std::string& rule) {
  if (!holds) throw InputError(fmt::format("{} {}", flag, value), "it must be " + rule);
}

double sigma_for(const Sampling& sampling, double epsilon, double delta,
                 const Accountant& accountant) {
  require(epsilon > 0, "--epsilon", epsilon, "a number above 0");
  if (std::isinf(epsilon)) return 0;
  try {
    return calibrate_sigma(sampling, epsilon, delta, accountant);
  } catch (const std::domain_error& error) {
    throw InputError(fmt::format("--epsilon {}", epsilon), error.what());
  }
}

}  // namespace

AccountResult account(const AccountRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  context.stop.throw_if_requested();
  require(request.sample_rate > 0 && request.sample_rate <= 1, "--sample-rate", request.sample_rate,
          "above 0 and at most 1");
  require(request.steps >= 1 && request.steps <= 1'000'000'000, "--steps",
          static_cast<double>(request.steps), "from 1 to a billion");
  require(request.delta > 0 && request.delta < 1, "--delta", request.delta, "above 0 and below 1");
  if (request.sigma.has_value() == request.epsilon.has_value()) {
    throw InputError("account", "give either --sigma or --epsilon");
  }
  if (request.sigma) {
    require(*request.sigma >= 1e-4 && *request.sigma <= 1e8, "--sigma", *request.sigma,
            "from 1e-4 to 1e8");
  }
  const Accountant& accountant =
      find_named(accountants(), request.accountant, "accountant", "--accountant");
  const Sampling sampling{request.sample_rate, request.steps};
  const double sigma = request.sigma
                           ? *request.sigma
                           : sigma_for(sampling, *request.epsilon, request.delta, accountant);
  if (sigma == 0) return {0, HUGE_VAL, "none"};
  return {sigma, accountant.epsilon(sampling, sigma, request.delta), "record",
          fallback_of(accountant, sampling, sigma, request.delta)};
}

double gaussian_noise(double epsilon, double delta, double sensitivity) {
  require(delta > 0 && delta < 1, "--delta", delta, "above 0 and below 1");
  require(sensitivity > 0 && sensitivity < HUGE_VAL, "--sensitivity", sensitivity,
          "above 0 and finite");
  return epsilon_of(epsilon) == HUGE_VAL ? 0 : sensitivity * unit_sigma(epsilon, delta);
}

}  // namespace tacit
