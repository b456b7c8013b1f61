#include "host/input/log_file.h"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/input/csv.h"

namespace tacit {
namespace {

constexpr const char* kRewardLimit = "a reward is at most 1e9 in size";

// To take each episode for a user, where a column says whose it is, would overstate the guarantee.
std::size_t user_column(const CsvReader& csv) {
  if (const auto named = csv.find("user")) return *named;
  std::optional<std::size_t> person;
  for (std::size_t column = 0; column < csv.header().size(); ++column) {
    if (!names_a_person(csv.header()[column])) continue;
    if (person) {
      csv.fail(fmt::format("both {} and {} may name the user; choose one with --rename user=NAME",
                           quote(csv.typed_header()[*person]), quote(csv.typed_header()[column])));
    }
    person = column;
  }
  if (!person && !csv.find("episode")) {
    csv.fail(
        "the header needs the column user or episode, to say whose each row is. For another name, "
        "give --rename user=THEIRS");
  }
  return person ? *person : *csv.find("episode");
}

}  // namespace

CountedLog count_log(const std::string& file, const Renames& renames, double reward_step,
                     const Context& context) {
  constexpr std::size_t kRowsPerReport = 1 << 14;
  const std::vector<std::string> read = {"state",    "action",  "reward", "next_state",
                                         "terminal", "episode", "user"};
  TextStream stream(file);
  CsvReader csv(stream, file, {read.begin(), read.begin() + 4}, {renames, read});
  for (const auto& [ours, theirs] : renames) csv.require_column(ours, theirs);
  const std::size_t state = *csv.find("state");
  const std::size_t action = *csv.find("action");
  const std::size_t reward = *csv.find("reward");
  const std::size_t next_state = *csv.find("next_state");
  const auto terminal = csv.find("terminal");
  const std::size_t user = user_column(csv);
  CountedLog log{.user_column = csv.typed_header()[user],
                 .users_are_episodes = user == csv.find("episode"),
                 .marks_endings = terminal.has_value()};

  Progress progress(context, "logs", static_cast<double>(stream.stored_bytes()), 0);
  std::size_t reported = 0;
  for (std::size_t row = 0; csv.next(); ++row) {
    const double paid = csv.number(reward);
    if (std::abs(paid) > kMaxReward) csv.fail(kRewardLimit);
    const bool ends = terminal && csv.flag(*terminal);
    log.histogram.add(
        name_key(csv.name(user)),
        {spelling_of(csv.name(state)), spelling_of(csv.name(action)),
         ends ? "" : spelling_of(csv.name(next_state)), std::llround(paid / reward_step), ends});
    if (row % kRowsPerReport != 0) continue;
    const std::size_t before = std::exchange(reported, stream.stored_bytes_read());
    progress.advance(static_cast<double>(reported - before));
  }
  return log;
}

CountedLog count_log(const std::vector<LoggedStep>& steps, double reward_step) {
  CountedLog log;
  for (const LoggedStep& step : steps) {
    const auto fail = [&](const char* cause) {
      throw InputError(at_line("logs", 1 + (&step - steps.data())), cause);
    };
    if (!(std::abs(step.reward) <= kMaxReward)) fail(kRewardLimit);
    if (step.user.empty() || step.state.empty() || step.action.empty() ||
        (step.next_state.empty() && !step.terminal))
      fail("a step needs a user, a state, an action and, unless it is terminal, a next state");
    log.histogram.add(step.user, {step.state, step.action, step.next_state,
                                  std::llround(step.reward / reward_step), step.terminal});
  }
  return log;
}

}  // namespace tacit
