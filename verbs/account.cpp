#include "tacit/account.h"

#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "privacy/accountant.h"
#include "verbs/certificate.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/verb.h"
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

namespace {

Answer answer_of(const AccountRequest& request, const AccountResult& result) {
  Json fields = {{"accountant", request.accountant},
                 {"sample_rate", request.sample_rate},
                 {"steps", request.steps},
                 {"delta", request.delta},
                 {"sigma", result.sigma},
                 {"epsilon", json_number(result.epsilon)},
                 {"privacy_unit", result.privacy_unit}};
  // In full: a sigma that was rounded down for display would overspend.
  Json shown = fields;
  for (const char* name : {"sample_rate", "sigma", "epsilon"}) shown[name] = to_text(shown[name]);
  fields["fallback"] = text_or_null(result.fallback);
  const bool fell_back = !result.fallback.empty();
  return {
      fields,
      format_fields(shown) +
          (fell_back ? "\nThis is the Rényi bound (rdp), since pld could show no smaller ε." : "") +
          "\nε covers adding or removing one sampled record; in tacit's learners, one "
          "transition.\n"};
}

Answer run_account(Arguments& given, const Context& context) {
  const auto request = given.request<AccountRequest>(context);
  return answer_of(request, account(request, context));
}

}  // namespace

Verb account_verb() {
  using Request = AccountRequest;
  return {
      "account",
      "Turn DP-SGD's noise into ε, or ε into noise",
      "--sample-rate 0.0256 --steps 500 --delta 1e-5 --epsilon 1",
      {option("sample-rate", "The probability that a step takes a record", &Request::sample_rate)
           .required(),
       option("steps", "Steps that may take it", &Request::steps).required(),
       option("delta", "The δ of the guarantee", &Request::delta),
       option("sigma", "The noise, in units of the clip norm", &Request::sigma),
       option("epsilon", "The budget to calibrate the noise to", &Request::epsilon),
       option("accountant", "rdp (Rényi) or pld (the privacy loss distribution, which is tighter)",
              &Request::accountant)},
      run_account};
}

}  // namespace tacit
