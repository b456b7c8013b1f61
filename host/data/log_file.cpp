#include "host/data/log_file.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/base/text.h"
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

bool holds_name(std::initializer_list<std::string_view> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Names that end as identifiers do come first.
[[noreturn]] void lack_user(const TableReader& table) {
  constexpr std::size_t kMostListed = 6;
  std::vector<std::string> names;
  for (const bool is_id : {true, false}) {
    for (std::size_t column = 0; column < table.header().size(); ++column) {
      const std::string& typed = table.typed_header()[column];
      const bool is_read =
          holds_name({"state", "action", "reward", "next_state", "terminal", "truncated"},
                     table.header()[column]);
      if (!is_read && !typed.empty() && column_key(typed).ends_with("id") == is_id &&
          names.size() < kMostListed)
        names.push_back(quote(typed));
    }
  }
  table.fail(fmt::format(
      "no column is known to name the user, and ε must cover all the rows of one person. Give "
      "--user COLUMN{}, or --user row if nobody has more than one row",
      names.empty() ? "" : fmt::format(" (it may be {})", fmt::join(names, " or "))));
}

[[noreturn]] void refuse_both(const TableReader& table, std::size_t one, std::size_t other) {
  table.fail(fmt::format("both {} and {} may name the user; choose one with --user COLUMN",
                         quote(table.typed_header()[one]), quote(table.typed_header()[other])));
}

// Nothing if each row is a user. A guess here could overstate the guarantee, so there is none.
std::optional<std::size_t> user_column(const TableReader& table,
                                       const std::optional<std::string>& given) {
  const std::vector<std::string>& typed = table.typed_header();
  if (given) {
    const auto is_given = [&](const std::string& cell) {
      return column_key(cell) == column_key(*given);
    };
    if (std::count_if(typed.begin(), typed.end(), is_given) > 1)
      table.fail("two columns are named " + quote(*given));
    const auto found = std::find_if(typed.begin(), typed.end(), is_given);
    if (found != typed.end()) return found - typed.begin();
    if (const auto aliased = table.find(column_key(*given))) return aliased;
    if (*given != "row") table.fail("--user: " + unknown("column", *given, typed));
  }
  std::optional<std::size_t> person = table.find("user");
  for (std::size_t column = 0; column < typed.size() && !table.find("user"); ++column) {
    if (!names_a_person(table.header()[column])) continue;
    if (person) refuse_both(table, *person, column);
    person = column;
  }
  if (given && person) {
    table.fail(fmt::format(
        "--user row would count a person's rows as several users, and {} names a person; "
        "give --user with that column",
        quote(typed[*person])));
  }
  if (given) return std::nullopt;
  // These are too vague to be taken for the user, but not to rival a driver or a household.
  for (const char* vague : {"uid", "uuid", "guid"}) {
    if (person && !table.find("user") && table.find(vague))
      refuse_both(table, *table.find(vague), *person);
  }
  if (!person) lack_user(table);
  return person;
}

class EndColumns {
 public:
  explicit EndColumns(const TableReader& table)
      : terminal_(table.find("terminal")),
        truncated_(table.find("truncated")),
        // Gymnasium sets both of its flags where an episode truly ends on its last allowed step.
        excludes_time_outs_(terminal_ && holds_name({"terminated", "terminations"},
                                                    column_key(table.typed_header()[*terminal_]))) {
  }

  bool marks_endings() const { return terminal_.has_value(); }

  StepEnd of_row(const TableReader& table) const {
    const bool timed_out = truncated_ && table.flag(*truncated_);
    if (!terminal_) return timed_out ? StepEnd::kGoesOn : StepEnd::kUnmarked;
    return table.flag(*terminal_) && (excludes_time_outs_ || !timed_out) ? StepEnd::kEnds
                                                                         : StepEnd::kGoesOn;
  }

 private:
  std::optional<std::size_t> terminal_, truncated_;
  bool excludes_time_outs_;
};

TableNeeds log_needs(const Renames& renames) {
  return {.required = {"state", "action", "reward", "next_state"},
          .names = {renames,
                    {"state", "action", "reward", "next_state", "terminal", "truncated", "episode",
                     "user"}},
          .is_secret = true};
}

ReadLog read_log_rows(TableReader& table, const std::function<double()>& share_read,
                      const LogReleaseRequest& request, const Renames& renames,
                      const Context& context) {
  constexpr std::size_t kRowsPerReport = 1 << 14;
  for (const auto& [ours, theirs] : renames) table.require_column(ours, theirs);
  const std::size_t state = *table.find("state");
  const std::size_t action = *table.find("action");
  const std::size_t reward = *table.find("reward");
  const std::size_t next_state = *table.find("next_state");
  const std::optional<std::size_t> user = user_column(table, request.user);
  const EndColumns ends(table);

  Progress progress(context, "logs", 1, 0);
  double reported = 0;
  std::size_t row = 0;
  const auto add_next_row = [&](Episodes& steps) {
    if (!table.next()) return false;
    const double paid = table.number(reward);
    if (std::abs(paid) > kMaxReward) table.fail(kRewardLimit);
    const StepEnd end = ends.of_row(table);
    add_logged_step(steps,
                    {user ? std::string(table.name(*user)) : std::to_string(row),
                     spelling_of(table.name(state)), spelling_of(table.name(action)), paid,
                     end == StepEnd::kEnds ? "" : spelling_of(table.name(next_state))},
                    end, request.reward_step);
    if (row++ % kRowsPerReport == 0) {
      const double before = std::exchange(reported, share_read());
      progress.advance(reported - before);
    }
    return true;
  };
  return {first_visits(add_next_row, state_likeness, ends.marks_endings()),
          user ? std::optional(table.typed_header()[*user]) : std::nullopt};
}

}  // namespace

ReadLog read_log(const LogReleaseRequest& request, const Renames& renames, const Context& context) {
  if (const auto* file = std::get_if<std::string>(&request.logs)) {
    constexpr std::size_t kLongestPath = 1024;
    if (file->size() > kLongestPath || file->find('\n') != std::string::npos)
      throw InputError("--logs", "it takes the name of a file, and this looks like a file's text");
    TextStream stream(*file, context.encoding);
    CsvReader table(stream, *file, log_needs(renames));
    return read_log_rows(
        table, [&] { return stream.share_read(); }, request, renames, context);
  }
  if (const auto* columns = std::get_if<InputTable>(&request.logs)) {
    MemoryReader table(*columns, log_needs(renames));
    return read_log_rows(
        table, [&] { return table.share_read(); }, request, renames, context);
  }
  if (request.user)
    throw InputError("--user", "it names a table's column, and steps name their users");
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
