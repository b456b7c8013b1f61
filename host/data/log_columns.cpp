#include "host/data/log_columns.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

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

}  // namespace

std::optional<std::size_t> typed_column(const TableReader& table, const std::string& name) {
  const std::vector<std::string>& typed = table.typed_header();
  const auto is_meant = [&](const std::string& cell) {
    return column_key(cell) == column_key(name);
  };
  if (std::ranges::count_if(typed, is_meant) > 1)
    table.fail("two columns are named " + quote(name));
  const auto found = std::ranges::find_if(typed, is_meant);
  return found == typed.end() ? std::nullopt : std::optional<std::size_t>(found - typed.begin());
}

std::optional<std::size_t> user_column(const TableReader& table,
                                       const std::optional<std::string>& given) {
  const std::vector<std::string>& typed = table.typed_header();
  if (given) {
    if (const auto found = typed_column(table, *given)) return found;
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

EndColumns::EndColumns(const TableReader& table)
    : terminal(table.find("terminal")),
      truncated(table.find("truncated")),
      excludes_time_outs(terminal && holds_name({"terminated", "terminations"},
                                                column_key(table.typed_header()[*terminal]))) {}

}  // namespace tacit
