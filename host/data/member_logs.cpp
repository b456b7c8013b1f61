#include "host/data/member_logs.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/data/log_columns.h"
#include "host/data/table/csv.h"
#include "host/data/table/memory_reader.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

constexpr std::size_t kLeastUsersPerSet = 8;

// A table as a bandit's log with a reward of 1, whatever it says of rewards and of what came next.
class BehaviourTable final : public TableReader {
 public:
  BehaviourTable(TableReader& table, const TableNeeds& needs, std::optional<std::size_t> user,
                 const std::vector<std::string>& features)
      : TableReader(table.origin(), needs), table_(table), user_(user) {
    std::vector<std::string> typed = table.typed_header();
    for (std::size_t column = 0; column < typed.size(); ++column) {
      const std::string& name = table.header()[column];
      const bool is_feature = std::ranges::count(features, name, column_key) > 0;
      if (name == "reward" || name == "propensity" || (name.starts_with("next_") && !is_feature))
        typed[column].clear();
    }
    typed.emplace_back("reward");
    set_header(typed);
    line_ = table.line();
  }

  bool next() override {
    const bool has_row = table_.next();
    line_ = table_.line();
    if (has_row && user_ && table_.name(*user_) != last_name_) {
      last_name_ = table_.name(*user_);
      user_keys.insert(user_key(last_name_));
    }
    return has_row;
  }

  const std::string& text(std::size_t column) const override {
    return column < table_.header().size() ? table_.text(column) : reward_;
  }

  std::unordered_set<std::string> user_keys;

 private:
  TableReader& table_;
  std::optional<std::size_t> user_;
  std::string last_name_, reward_ = "1";
};

struct UserSet {
  NamedLog named;
  std::unordered_set<std::string> keys;
  std::string place;
};

UserSet read_user_set(const LogInput& input, const std::string& flag,
                      const std::optional<std::string>& user_name,
                      const std::vector<std::string>& features, const Renames& renames,
                      const Context& context) {
  const TableNeeds needs{.required = {},
                         .names = {renames, {"action", "user"}},
                         .telling = {"user", "action", "action_0", "obs_0"},
                         .is_secret = true};
  const auto read = [&](TableReader& table) {
    for (const auto& [ours, theirs] : renames) table.require_column(ours, theirs);
    if (features.empty() && !table.find("obs_0"))
      table.fail("it has no column obs_0; name what the policy sees with --features A,B,...");
    const std::optional<std::size_t> user = user_column(table, user_name);
    BehaviourTable behaviour(table, needs, user, features);
    NamedLog named = read_features(behaviour, user, features, {});
    return UserSet{std::move(named), std::move(behaviour.user_keys), table.origin().name};
  };
  if (const auto* columns = std::get_if<InputTable>(&input)) {
    MemoryReader table(*columns, needs);
    return read(table);
  }
  const auto* file = std::get_if<std::string>(&input);
  if (file == nullptr || file->find('\n') != std::string::npos)
    throw InputError(flag, "it takes the name of a file, or a table with features");
  TextStream stream(*file, context.encoding);
  CsvReader table(stream, *file, needs);
  return read(table);
}

// Returns how many users it added.
std::size_t add_user_set(FeatureLog& all, const UserSet& set, const Context& context) {
  const FeatureLog& own = set.named.log;
  const std::size_t before = all.users.size();
  std::size_t lost_rows = 0;
  std::vector<double> cells;
  for (const User user : own.all_users()) {
    lost_rows += own.users[user].lost_rows;
    if (own.users[user].rows == 0) continue;
    all.users.emplace_back(own.users[user]).rows = 0;
    for (const std::uint32_t row : own.rows_of(user)) {
      cells.assign(own.row(row), own.row(row) + own.layout.width());
      for (double& cell : cells) {
        if (!is_number_cell(cell)) cell = name_cell(all.names.id_of(own.names[name_id(cell)]));
      }
      all.add_row(static_cast<User>(all.users.size() - 1), cells);
    }
  }
  if (lost_rows > 0) {
    notify(context, fmt::format("Warning: {} rows of {} were left out, since they lack an action.",
                                lost_rows, set.place));
  }
  const std::size_t added = all.users.size() - before;
  if (added >= kLeastUsersPerSet) return added;
  throw InputError(set.place, fmt::format("it has {} users with an action, and each set needs {}",
                                          added, kLeastUsersPerSet));
}

// Without names of users, nothing else shows that one log was given twice.
bool is_one_set_twice(const MemberLogs& logs) {
  const FeatureLog& log = logs.named.log;
  if (log.users.size() != 2 * logs.members) return false;
  // By their bytes, since a name's cell is no number.
  const auto is_same = [&](std::uint32_t one, std::uint32_t other) {
    return std::ranges::equal(std::as_bytes(std::span(log.row(one), log.layout.width())),
                              std::as_bytes(std::span(log.row(other), log.layout.width())));
  };
  for (User user = 0; user < logs.members; ++user) {
    if (!std::ranges::equal(log.rows_of(user), log.rows_of(static_cast<User>(user + logs.members)),
                            is_same))
      return false;
  }
  return true;
}

}  // namespace

MemberLogs read_member_logs(const LogCheckRequest& request,
                            const std::vector<std::string>& features, const Renames& renames,
                            const Context& context) {
  const UserSet members =
      read_user_set(request.logs, "--logs", request.user, features, renames, context);
  const UserSet others =
      read_user_set(request.held_out, "--held-out", request.user, features, renames, context);
  const LogLayout& layout = members.named.log.layout;
  const LogLayout& other = others.named.log.layout;
  if (layout.features != other.features || layout.actions != other.actions ||
      layout.is_continuous != other.is_continuous)
    throw InputError(others.place, "its features or actions are not those of " + members.place);
  const auto shared = std::ranges::count_if(
      others.keys, [&](const std::string& key) { return members.keys.contains(key); });
  if (shared > 0) {
    throw InputError(others.place,
                     fmt::format("{} of its users are in {} too, and so were not held out. If they "
                                 "are other people, give them names of their own",
                                 shared, members.place));
  }
  MemberLogs logs{{FeatureLog(layout), members.named.columns}, 0};
  logs.members = add_user_set(logs.named.log, members, context);
  add_user_set(logs.named.log, others, context);
  logs.named.log.sort_by_user();
  if (is_one_set_twice(logs))
    throw InputError(others.place, "its rows are those of " + members.place + ", not held out");
  return logs;
}

}  // namespace tacit
