// tacit account.
#include <cmath>

#include <fmt/format.h>

#include "host/accounting/accountant.h"
#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/results/table.h"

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

int run_account_command(const AccountFlags& flags) {
  require(flags.sample_rate > 0 && flags.sample_rate <= 1, "--sample-rate", flags.sample_rate,
          "above 0 and at most 1");
  require(flags.steps >= 1 && flags.steps <= 1'000'000'000, "--steps",
          static_cast<double>(flags.steps), "from 1 to a billion");
  require(flags.delta > 0 && flags.delta < 1, "--delta", flags.delta, "above 0 and below 1");
  if (flags.sigma.has_value() == flags.epsilon.has_value()) {
    throw InputError("account", "give either --sigma or --epsilon");
  }
  if (flags.sigma) {
    require(*flags.sigma >= 1e-4 && *flags.sigma <= 1e8, "--sigma", *flags.sigma,
            "from 1e-4 to 1e8");
  }
  const Accountant& accountant =
      find_named(accountants(), flags.accountant, "accountant", "--accountant");
  const Sampling sampling{flags.sample_rate, flags.steps};
  const double sigma =
      flags.sigma ? *flags.sigma : sigma_for(sampling, *flags.epsilon, flags.delta, accountant);
  const Json answer = {
      {"accountant", flags.accountant},
      {"sample_rate", flags.sample_rate},
      {"steps", flags.steps},
      {"delta", flags.delta},
      {"sigma", sigma},
      {"epsilon",
       json_number(sigma > 0 ? accountant.epsilon(sampling, sigma, flags.delta) : HUGE_VAL)},
      {"privacy_unit", sigma > 0 ? "record" : "none"}};
  if (flags.json) {
    print_json(answer);
    return 0;
  }
  // In full: a sigma that was rounded down for display would overspend.
  Json shown = answer;
  for (const char* name : {"sample_rate", "sigma", "epsilon"}) shown[name] = to_text(answer[name]);
  print(format_fields(shown) +
        "\nε covers adding or removing one sampled record; in tacit's learners, one transition.\n");
  return 0;
}

}  // namespace tacit
