// The only code that reads users' visits: seven Gaussian queries, each of which may depend on the
// noisy answers before it. docs/guarantees.md has the argument.
#pragma once

#include <array>

#include "privacy/log_visits.h"
#include "privacy/noisy_log.h"
#include "privacy/user_queries.h"

namespace tacit {

struct LogQuery {
  const char* name;
  double share;  // Its noise is that of the whole budget, divided by the root of this.
};

enum {
  kCapQuery,
  kGridQuery,
  kNameQuery,
  kLinkQuery,
  kRoughQuery,
  kOutcomeQuery,
  kStartQuery,
  kLogQueries
};
constexpr std::array<LogQuery, kLogQueries> kLogShares = {{{"visits", 0.04},
                                                           {"rewards", 0.08},
                                                           {"names", 0.25},
                                                           {"links", 0.08},
                                                           {"groups", 0.05},
                                                           {"outcomes", 0.49},
                                                           {"starts", 0.01}}};

struct LogBudget {
  // Throws std::domain_error.
  LogBudget(double epsilon, double delta);

  // The most that is likely of a name, and of a link, that one user alone has being selected.
  double name_delta, link_delta;
  double unit_sigma;  // Of all the queries together.
};

// With `held_out`, a quarter of the users go there after the first query, unless that query shows
// them too few to spare. Throws UnusableLog.
NoisyLog measure_log(LogVisits log, const LogBudget& budget, double discount, SecretNoise& noise,
                     std::optional<LogVisits>* held_out = nullptr);

// The share that held-out users have left.
constexpr double kHeldOutShare = 1 - kLogShares[kCapQuery].share;

// The visits of held-out users that count, still in order of user, with the places that `trained`
// gives their states and actions. Nothing in them is private yet.
std::deque<Visit> placed_visits(LogVisits held_out, const NoisyLog& trained);

}  // namespace tacit
