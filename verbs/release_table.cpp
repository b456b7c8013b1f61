// A release from a finite log.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/base/text_file.h"
#include "host/data/name_order.h"
#include "host/data/policy_file.h"
#include "host/data/table/name_index.h"
#include "privacy/finite_worth.h"
#include "privacy/log_worlds.h"
#include "verbs/certificate.h"
#include "verbs/release_logs.h"

namespace tacit {
namespace {

// The named actions' users, by where they went next.
struct Flows {
  double all = 0, going_on = 0, unnamed = 0;

  explicit Flows(const NoisyLog& log) {
    const double least = clear_deviations(log) * log.next_sigma;
    const auto clear = [&](double count) { return count > least ? count : 0; };
    for (const NoisyState& state : log.states) {
      for (const NoisyAction& action : std::span(state.actions).first(state.actions.size() - 1)) {
        all += action.users;
        unnamed += clear(action.outcomes.unnamed);
        going_on += clear(action.outcomes.unnamed);
        for (const float count : action.outcomes.links) going_on += clear(count);
        for (const float count : action.outcomes.groups) going_on += clear(count);
      }
    }
  }
};

// What the policy rests on, and what it could not see.
void describe_limits(const NoisyLog& log, bool has_rows, Certificate& certificate,
                     const Context& context) {
  certificate.threshold = log.name_threshold;
  certificate.visits_per_user = log.visits_per_user;
  if (log.named_states() == 0) {
    return notify(
        context,
        fmt::format("Warning: no action was taken in one state by about {:.0f} users, so the "
                    "policy is empty. It takes more users, fewer states or a larger ε. To "
                    "learn across states, name their parts with --features.",
                    log.name_threshold));
  }
  const Flows flows(log);
  certificate.rarest_loss_seen = std::ceil(
      clear_deviations(log) * (flows.going_on > 0 ? log.step_reward_sigma : log.end_reward_sigma));
  notify(
      context,
      fmt::format("A state has a row only where an action is shown to beat what users did. In "
                  "the others, keep the logged behaviour. A loss that fewer than about {:.0f} of "
                  "an action's users met may have been missed.",
                  certificate.rarest_loss_seen));
  if (flows.unnamed > 0.1 * flows.all) {
    notify(context,
           fmt::format("Warning: about {:.0f}% of steps lead to a state in which few users acted, "
                       "so little is known of what they are worth. Check that next_state is spelt "
                       "as state is, and that terminal marks every ending.",
                       std::min(100.0, 100 * flows.unnamed / flows.all)));
  }
  if (!has_rows)
    notify(context,
           "Warning: no action is shown to beat the logged behaviour, so the policy is empty.");
}

}  // namespace

void release_table(LogVisits visits, LogRelease& release) {
  const Context& context = release.context;
  LogReleaseResult& result = release.result;
  Certificate& certificate = result.certificate;
  const LogBudget budget(certificate.epsilon, certificate.delta);
  certificate.mechanism = "noisy-counts";
  certificate.sigma = budget.unit_sigma;
  for (const auto& [name, share] : kLogShares) certificate.shares.emplace_back(name, share);

  const bool has_propensity = visits.has_propensity;
  SecretNoise noise;
  const auto on_threads = [&](std::size_t count, const auto& body) {
    run_parallel(count, thread_count(context), body);
  };
  const auto [noisy, rows, holds_out, worth] =
      release_finite(std::move(visits), budget, certificate.discount, noise, on_threads);
  describe_limits(noisy, !rows.empty(), certificate, context);
  release.state_worth(worth, noisy.users, holds_out,
                      has_propensity ? "" : "users chose their actions by the state alone");
  std::vector<std::string> named;
  for (const NoisyState& state : noisy.states) named.push_back(valid_text(state.name));
  if (const auto alike = alike_names(named, "states")) notify(context, "Warning: " + *alike + ".");

  for (const PolicyRow& row : rows) result.states.push_back(valid_text(row.state));
  result.actions.resize(rows.size());
  const std::vector<int> places = sort_names(result.states);
  for (std::size_t row = 0; row < rows.size(); ++row)
    result.actions[places[row]] = valid_text(rows[row].action);
  Policy policy(rows.size());
  std::iota(policy.begin(), policy.end(), 0);
  certify_policy(certificate, format_policy(policy, {result.states, result.actions}),
                 release.request.out);
}

}  // namespace tacit
