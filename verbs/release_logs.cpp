#include "verbs/release_logs.h"

#include <array>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/limits.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/worlds/world_source.h"
#include "privacy/log_counts.h"
#include "privacy/log_plan.h"
#include "verbs/backend.h"
#include "verbs/certificate.h"
#include "verbs/values.h"

namespace tacit {
namespace {

bool is_for_nets(const Assignment& given) {
  return given.key.starts_with("fit.") || given.key.starts_with("plan.");
}

// A finite log has the reward study's discount, and the rest are the offline study's.
Settings settings_of_release(StudyKind kind, std::vector<Assignment> all) {
  for (const Assignment& given : all) {
    if (given.key != "delta" && given.key != "discount" && !given.key.starts_with("rename.") &&
        !is_for_nets(given))
      throw InputError(given.place, given.key + " has no effect on a release from logs");
  }
  if (kind == StudyKind::kReward) std::erase_if(all, is_for_nets);
  Settings settings(kind);
  apply_overrides(settings, all);
  return settings;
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
  return certificate;
}

std::string kind_of_log(const ReadLog& log) {
  if (!log.features) return log.visits.is_bandit ? "finite-bandit" : "finite";
  return log.features->log.layout.is_sequential ? "sequential" : "bandit";
}

// All of it follows from the header.
void describe_log(const ReadLog& log, const Certificate& certificate, const Context& context) {
  const std::string kind = kind_of_log(log);
  const bool is_bandit = kind.ends_with("bandit");
  std::string parts = "named states";
  if (log.features) {
    const LogLayout& layout = log.features->log.layout;
    parts = fmt::format("{} feature{}, and {} actions", layout.features,
                        layout.features == 1 ? "" : "s",
                        layout.is_continuous ? "continuous" : "discrete");
  }
  notify(
      context,
      fmt::format(
          "This is a {} log with {}{}.\nε = {:g} covers all the rows of one user, added or "
          "removed. {}{}\nReleases add up: each one from these users spends its ε and δ again, "
          "and so does one that you look at and discard.",
          is_bandit      ? "bandit"
          : log.features ? "sequential"
                         : "finite sequential",
          parts, is_bandit ? ": no column says what came next, so each row is a whole episode" : "",
          certificate.epsilon,
          log.user_column
              ? fmt::format("A user is a value of the column {}.", quote(*log.user_column))
              : "You have said that each row is a user of its own.",
          is_bandit || log.has_terminal ? ""
          : log.features
              ? "\nThe log has no column terminal, so no episode is taken to end."
              : "\nThe log has no column terminal. A step into a state in which few users acted is "
                "taken for an ending if its user then stops or starts again."));
  if (is_bandit && log.marks_episodes) {
    notify(context,
           fmt::format(
               "Warning: the log marks where episodes end, and is read as a bandit's. "
               "If an action bears on later rows, add {}.",
               log.features ? "a column next_NAME for each feature" : "the column next_state"));
  }
}

}  // namespace

void LogRelease::state_worth(const Worth& worth, double users, bool holds_out,
                             const std::string& assumption) {
  auto& details = result.certificate.details;
  details.insert(details.end(), {{"kind", result.kind},
                                 {"noisy_users", std::int64_t{std::llround(users)}},
                                 {"held_out", holds_out ? 0.25 : 0.0}});
  result.logged_value = worth.logged_value;
  const bool has_logged = !std::isnan(worth.logged_value);
  details.emplace_back("logged_value", has_logged ? Value(worth.logged_value) : Value());
  if (has_logged) {
    result.summary += fmt::format("The logged policy's {} is about {:.4g}. ",
                                  result.kind == "finite"       ? "discounted return"
                                  : result.kind == "sequential" ? "return"
                                                                : "mean reward",
                                  worth.logged_value);
  }
  if (std::isnan(worth.value)) {
    result.summary += fmt::format(
        "The released policy's has no sound estimate, since {}. Before you deploy it, run it in a "
        "simulator, or give it to a small random share of users and compare them with the rest.",
        worth.why_no_value);
    return;
  }
  const auto verdict = static_cast<std::size_t>(worth.verdict);
  result.value = worth.value;
  result.value_low = worth.low;
  result.value_high = worth.high;
  result.verdict = std::array{"undecided", "better", "worse"}.at(verdict);
  details.insert(details.end(), {{"value", worth.value},
                                 {"value_low", worth.low},
                                 {"value_high", worth.high},
                                 {"verdict", result.verdict}});
  result.summary += fmt::format(
      "On users who were held out, the released policy's is {:.4g} (95% interval: {:.4g} to "
      "{:.4g}), "
      "so {}.",
      worth.value, worth.low, worth.high,
      std::array{"neither is shown to be better", "it is better", "it is worse: do not deploy it"}
          .at(verdict));
  if (!assumption.empty()) result.summary += " That holds if " + assumption + ".";
  if (std::isnan(worth.reward_low)) return;
  details.insert(details.end(),
                 {{"reward_low", worth.reward_low}, {"reward_high", worth.reward_high}});
  result.summary += fmt::format(" A reward outside {:.4g} to {:.4g} counts as the nearer end.",
                                worth.reward_low, worth.reward_high);
}

LogReleaseResult release_from_logs(const LogReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const std::vector<Assignment> given = as_assignments(request.settings);
  const Settings common = settings_of_release(StudyKind::kReward, given);
  const Settings of_nets = settings_of_release(StudyKind::kOffline, given);
  LogRelease release{request, of_nets, context, {certify_logs(request, common)}};
  Certificate& certificate = release.result.certificate;
  if (request.out) require_room_for_release(*request.out);
  check_private_precision(context, "release --logs");
  check_backend(context);
  const auto check_settings = [&](bool has_features) {
    if (has_features)
      return static_cast<void>(LogPlan::Budget(certificate.epsilon, certificate.delta));
    static_cast<void>(LogBudget(certificate.epsilon, certificate.delta));
    if (const auto own = std::ranges::find_if(given, is_for_nets); own != given.end())
      throw InputError(own->place, own->key + " has no effect on a release from a finite log");
  };
  try {
    ReadLog log = read_log(request, renames_of(common), context, check_settings);
    release.result.kind = kind_of_log(log);
    certificate.neighbours =
        log.user_column
            ? fmt::format("logs with and without all the rows of one value of the column {}",
                          quote(*log.user_column))
            : "logs with and without one row, since each was declared a user of its own";
    describe_log(log, certificate, context);
    // From here on, only noisy answers are shown.
    log.features ? release_net(*log.features, release)
                 : release_table(std::move(log.visits), release);
  } catch (const UnusableLog& error) {
    throw InputError("--logs",
                     fmt::format("{}. Nothing is released. Noisy counts showed this, so ε is "
                                 "spent, in part or in full",
                                 error.what()));
  } catch (const std::domain_error& error) {
    throw InputError("--epsilon", fmt::format("ε = {}: {}", certificate.epsilon, error.what()));
  }
  return std::move(release.result);
}

}  // namespace tacit
