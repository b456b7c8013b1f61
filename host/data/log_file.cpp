#include "host/data/log_file.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/log_columns.h"
#include "host/data/table/csv.h"
#include "host/data/table/memory_reader.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

constexpr const char* kRewardLimit = "a reward is at most 1e9 in size";

// Tools often write `next_state` at another precision than `state`, or in another case.
std::string state_likeness(std::string_view name) {
  const auto number = parse_number(name);
  if (number && *number != std::floor(*number))
    return fmt::format("{}", static_cast<float>(*number));
  return name_key(name);
}

// The next state of a step that ends its episode is not read.
void add_logged_step(Episodes& steps, const LoggedStep& step, StepEnd end,
                     std::optional<double> reward_step) {
  const std::uint32_t state = steps.state_names.id_of(step.state);
  steps.users.push_back(steps.user_names.id_of(user_key(step.user)));
  steps.observations.push_back(state);
  steps.next_observations.push_back(
      end == StepEnd::kEnds ? state : steps.state_names.id_of(step.next_state));
  steps.actions.push_back(steps.action_names.id_of(step.action));
  steps.rewards.push_back(reward_step ? *reward_step * std::round(step.reward / *reward_step)
                                      : step.reward);
  steps.endings.push_back(end);
}

StepEnd end_of_row(const TableReader& table, const EndColumns& ends) {
  const bool timed_out = ends.truncated && table.flag(*ends.truncated);
  if (!ends.terminal) return timed_out ? StepEnd::kGoesOn : StepEnd::kUnmarked;
  return ends.ends(table.flag(*ends.terminal), timed_out) ? StepEnd::kEnds : StepEnd::kGoesOn;
}

TableNeeds log_needs(const Renames& renames) {
  return {.required = {"reward"},
          .names = {renames,
                    {"state", "action", "reward", "next_state", "terminal", "truncated", "episode",
                     "user", "propensity"}},
          .telling = {"state", "action", "action_0", "reward", "next_state"},
          .is_secret = true};
}

LogVisits read_visits(TableReader& table, std::optional<std::size_t> user,
                      std::optional<double> reward_step) {
  if (!table.find("state") && !table.find("next_state")) {
    table.fail(
        "it has no column state, and none named obs_0. Name its features with --features A,B,..., "
        "or give --rename state=NAME");
  }
  if (!table.find("action") && table.find("action_0"))
    table.fail("continuous actions need features; give --features, as in --features state");
  table.require_columns({"state", "action"});
  const auto is_next = [](const std::string& name) { return name.starts_with("next"); };
  if (std::ranges::any_of(table.header(), is_next)) table.require_columns({"next_state"});
  const std::size_t state = *table.find("state");
  const std::size_t action = *table.find("action");
  const std::size_t reward = *table.find("reward");
  const std::optional<std::size_t> next_state = table.find("next_state");
  const std::optional<std::size_t> propensity =
      next_state ? std::nullopt : table.find("propensity");
  const EndColumns ends(table);

  std::size_t row = 0;
  const auto add_next_row = [&](Episodes& steps) {
    if (!table.next()) return false;
    const double paid = table.number(reward);
    if (std::abs(paid) > kMaxReward) table.fail(kRewardLimit);
    const StepEnd end = next_state ? end_of_row(table, ends) : StepEnd::kEnds;
    add_logged_step(steps,
                    {user ? std::string(table.name(*user)) : std::to_string(row++),
                     spelling_of(table.name(state)), spelling_of(table.name(action)), paid,
                     end == StepEnd::kEnds ? "" : spelling_of(table.name(*next_state))},
                    end, reward_step);
    if (next_state) return true;
    const double chance =
        steps.propensities.emplace_back(propensity ? table.number(*propensity) : 1);
    if (!(chance > 0 && chance <= 1)) table.fail("a propensity is above 0, and at most 1");
    return true;
  };
  LogVisits visits = first_visits(add_next_row, state_likeness, !next_state || ends.terminal);
  visits.is_bandit = !next_state;
  visits.has_propensity = propensity.has_value();
  return visits;
}

// No progress is reported, since any measure of it would show how many rows there are.
ReadLog read_log_rows(TableReader& table, const LogReleaseRequest& request, const Renames& renames,
                      const std::function<void(bool has_features)>& on_header) {
  for (const auto& [ours, theirs] : renames) table.require_column(ours, theirs);
  const bool has_features =
      !request.features.empty() || (!table.find("state") && table.find("obs_0"));
  const std::optional<std::size_t> user = user_column(table, request.user);
  ReadLog log;
  log.user_column = user ? std::optional(table.typed_header()[*user]) : std::nullopt;
  log.marks_episodes = table.find("terminal") || table.find("truncated");
  log.has_terminal = table.find("terminal").has_value();
  if (on_header) on_header(has_features);
  if (has_features) {
    log.features = read_features(table, user, request.features, request.reward_step);
  } else {
    log.visits = read_visits(table, user, request.reward_step);
  }
  return log;
}

}  // namespace

ReadLog read_log(const LogReleaseRequest& request, const Renames& renames, const Context& context,
                 const std::function<void(bool)>& on_header) {
  if (const auto* file = std::get_if<std::string>(&request.logs)) {
    constexpr std::size_t kLongestPath = 1024;
    if (file->size() > kLongestPath || file->find('\n') != std::string::npos)
      throw InputError("--logs", "it takes the name of a file, and this looks like a file's text");
    TextStream stream(*file, context.encoding);
    CsvReader table(stream, *file, log_needs(renames));
    return read_log_rows(table, request, renames, on_header);
  }
  if (const auto* columns = std::get_if<InputTable>(&request.logs)) {
    MemoryReader table(*columns, log_needs(renames));
    return read_log_rows(table, request, renames, on_header);
  }
  if (request.user)
    throw InputError("--user", "it names a table's column, and steps name their users");
  if (!request.features.empty())
    throw InputError("--features", "it names a table's columns, and steps have none");
  if (on_header) on_header(false);
  const auto& given = std::get<std::vector<LoggedStep>>(request.logs);
  std::size_t row = 0;
  const auto add_next_step = [&](Episodes& steps) {
    if (row == given.size()) return false;
    const LoggedStep& step = given[row++];
    const auto fail = [&](const char* cause) { throw InputError(at_line("logs", row), cause); };
    if (!(std::abs(step.reward) <= kMaxReward)) fail(kRewardLimit);
    if (trim(step.user).empty() || step.state.empty() || step.action.empty() ||
        (step.next_state.empty() && !step.terminal))
      fail("a step needs a user, a state, an action and, unless it is terminal, a next state");
    add_logged_step(steps, step, step.terminal ? StepEnd::kEnds : StepEnd::kGoesOn,
                    request.reward_step);
    return true;
  };
  return {first_visits(add_next_step, state_likeness, true)};
}

}  // namespace tacit
