#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/limits.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/log_file.h"
#include "host/data/name_order.h"
#include "host/data/policy_file.h"
#include "host/data/release_folder.h"
#include "host/data/table/name_index.h"
#include "host/worlds/world_source.h"
#include "privacy/log_counts.h"
#include "privacy/log_policy.h"
#include "privacy/log_worlds.h"
#include "verbs/backend.h"
#include "verbs/certificate.h"
#include "verbs/json_forms.h"
#include "verbs/values.h"

namespace tacit {
namespace {

Settings log_settings(const Overrides& overrides) {
  const std::vector<Assignment> all = as_assignments(overrides);
  Settings settings(StudyKind::kReward);
  apply_overrides(settings, all);
  for (const Assignment& given : all) {
    if (given.key != "delta" && given.key != "discount" && !given.key.starts_with("rename."))
      throw InputError(given.place, given.key + " has no effect on a release from logs");
  }
  return settings;
}

LogBudget budget_of(const Certificate& certificate) {
  try {
    return {certificate.epsilon, certificate.delta};
  } catch (const std::domain_error& error) {
    throw InputError("--epsilon", fmt::format("ε = {}: {}", certificate.epsilon, error.what()));
  }
}

Certificate certify_logs(const LogReleaseRequest& request, const Settings& settings) {
  Certificate certificate = begin_certificate(request.epsilon, settings);
  certificate.reward_step = request.reward_step.value_or(kUndefined);
  if (request.reward_step && !(*request.reward_step >= 1e-6 && *request.reward_step <= kMaxReward))
    throw InputError(fmt::format("--reward-step {}", *request.reward_step),
                     "it must be from 1e-6 to 1e9");
  certificate.privacy_unit = "user";
  certificate.sensitivity = 1;
  certificate.public_parts = "the names of the columns, and the settings";
  certificate.mechanism = "noisy-counts";
  certificate.sigma = budget_of(certificate).unit_sigma;
  for (const auto& [name, share] : kLogShares) certificate.shares.emplace_back(name, share);
  return certificate;
}

std::string log_coverage(const Certificate& certificate, const ReadLog& log) {
  return fmt::format(
      "ε = {:g} covers all the rows of one user, added or removed. {}{}\nReleases add up: each one "
      "from these users spends its ε and δ again, and so does one that you look at and discard.",
      certificate.epsilon,
      log.user_column ? fmt::format("A user is a value of the column {}.", quote(*log.user_column))
                      : "You have said that each row is a user of its own.",
      log.visits.marks_endings
          ? ""
          : "\nThe log has no column terminal. A step into a state in which few users acted is "
            "taken for an ending if its user then stops or starts again.");
}

NoisyLog measured(LogVisits visits, const Certificate& certificate) {
  try {
    SecretNoise noise;
    return measure_log(std::move(visits), budget_of(certificate), certificate.discount, noise);
  } catch (const UnusableLog& error) {
    throw InputError(
        "--logs", fmt::format("{}. Noisy counts showed this, so part of ε is spent", error.what()));
  } catch (const std::domain_error& error) {
    throw InputError("--epsilon", error.what());
  }
}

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
                    "policy is empty. It takes more users, fewer states or a larger ε.",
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

LogReleaseResult release_from_logs(const LogReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = log_settings(request.settings);
  LogReleaseResult result{certify_logs(request, settings)};
  Certificate& certificate = result.certificate;
  if (request.out) require_room_for_release(*request.out);
  check_backend(context);

  ReadLog log = read_log(request, renames_of(settings), context);
  certificate.neighbours =
      log.user_column
          ? fmt::format("logs with and without all the rows of one value of the column {}",
                        quote(*log.user_column))
          : "logs with and without one row, since each was declared a user of its own";
  notify(context, log_coverage(certificate, log));
  // From here on, only noisy counts are read.
  const NoisyLog noisy = measured(std::move(log.visits), certificate);
  const std::vector<PolicyRow> rows =
      improve_on_log(noisy, certificate.discount, [&](std::size_t count, const auto& body) {
        run_parallel(count, thread_count(context), body);
      });
  describe_limits(noisy, !rows.empty(), certificate, context);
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
  certify_policy(certificate, format_policy(policy, {result.states, result.actions}), request.out);
  return result;
}

}  // namespace tacit
