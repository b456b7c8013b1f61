// The only code that reads users' visits: six Gaussian queries, each of which may depend on the
// noisy answers before it. docs/guarantees.md has the argument.
#pragma once

#include <array>
#include <stdexcept>

#include "privacy/log_visits.h"
#include "privacy/noisy_log.h"
#include "privacy/secret_noise.h"

namespace tacit {

struct LogQuery {
  const char* name;
  double share;  // Its noise is that of the whole budget, divided by the root of this.
};

enum { kCapQuery, kGridQuery, kNameQuery, kLinkQuery, kRoughQuery, kOutcomeQuery, kLogQueries };
constexpr std::array<LogQuery, kLogQueries> kLogShares = {{{"visits", 0.04},
                                                           {"rewards", 0.08},
                                                           {"names", 0.25},
                                                           {"links", 0.08},
                                                           {"groups", 0.05},
                                                           {"outcomes", 0.5}}};

struct LogBudget {
  // Throws std::domain_error.
  LogBudget(double epsilon, double delta);

  // The most that is likely of a name, and of a link, that one user alone has being selected.
  double name_delta, link_delta;
  double unit_sigma;  // Of all the queries together.
};

// Found from noisy counts alone.
struct UnusableLog : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws UnusableLog.
NoisyLog measure_log(LogVisits log, const LogBudget& budget, double discount, SecretNoise& noise);

}  // namespace tacit
