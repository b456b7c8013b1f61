#include "host/data/table/table_reader.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

// As pandas names an index that had no name.
bool is_index_column(const std::string& name) {
  return name == "index" || name == "level_0" || name.starts_with("unnamed:") ||
         name.starts_with("__index_level_");
}

// 90% becomes 90e-2, which reads as the very number that 0.9 does.
std::string without_percent(const std::string& cell) {
  return std::string(trim(std::string_view(cell).substr(0, cell.size() - 1))) + "e-2";
}

}  // namespace

void TableReader::set_header(const std::vector<std::string>& typed) {
  typed_header_ = typed;
  header_.clear();
  for (const std::string& cell : typed) header_.push_back(column_key(cell));
  needs_.names.apply(header_);
  std::replace_if(header_.begin(), header_.end(), is_index_column, "");
}

std::size_t TableReader::count_held(const std::vector<std::string>& names) const {
  return std::count_if(names.begin(), names.end(), [&](const std::string& name) {
    return std::find(header_.begin(), header_.end(), name) != header_.end();
  });
}

void TableReader::require_columns(const std::vector<std::string>& names) const {
  constexpr std::size_t kMostListed = 8;
  require_renamed(names);
  std::vector<std::string> lacking = names;
  std::erase_if(lacking, [&](const std::string& name) { return find(name).has_value(); });
  if (lacking.empty()) return;
  std::vector<std::string> others;
  for (std::size_t column = 0; column < header_.size() && others.size() < kMostListed; ++column) {
    // What a file's reader took for a header may be a user's row.
    if (!header_[column].empty() && !is_table_column(header_[column]))
      others.push_back(quote(typed_header_[column], needs_.is_secret ? 16 : 60));
  }
  fail(fmt::format(
      "it has no column {}{}", fmt::join(lacking, " and no column "),
      others.empty()
          ? ""
          : fmt::format(". If one of its other columns ({}) is meant, give --rename {}=NAME",
                        fmt::join(others, ", "), lacking.front())));
}

std::optional<std::size_t> TableReader::find(std::string_view name) const {
  const auto found = std::find(header_.begin(), header_.end(), name);
  if (found == header_.end()) return std::nullopt;
  const auto again = std::find(found + 1, header_.end(), name);
  if (again == header_.end()) return found - header_.begin();
  const std::string& one = typed_header_[found - header_.begin()];
  const std::string& other = typed_header_[again - header_.begin()];
  if (column_key(one) == column_key(other)) fail("two columns are named " + quote(name));
  fail(fmt::format("two columns mean {}: {} and {}. Choose one with --rename {}=NAME", quote(name),
                   quote(one), quote(other), name));
}

void TableReader::require_renamed(const std::vector<std::string>& columns) const {
  for (const auto& [ours, theirs] : needs_.names.renames) {
    const std::string name = column_key(ours);
    if (std::count(columns.begin(), columns.end(), name) > 0 && !find(name))
      require_column(ours, theirs);
  }
}

void TableReader::require_column(const std::string& ours, const std::string& theirs) const {
  const auto is_theirs = [&](const std::string& cell) {
    return column_key(cell) == column_key(theirs);
  };
  if (std::none_of(typed_header_.begin(), typed_header_.end(), is_theirs))
    fail(fmt::format("--rename {}={}: {}", ours, theirs, unknown("column", theirs, typed_header_)));
}

std::optional<Moment> TableReader::moment(std::size_t column) const {
  return stored_number(column) ? std::nullopt : parse_moment(text(column));
}

void TableReader::refuse_doubtful_commas() const {
  if (comma_.line == 0 || comma_is_sure_) return;
  throw InputError(origin_.at(comma_.line),
                   quote_cell(comma_.cell) +
                       " is ambiguous: its comma may mark decimals or thousands. Write it with a "
                       "decimal point, or without the comma");
}

void TableReader::note_decimal_mark(const std::string& cell, bool is_comma) {
  MarkSeen& own = is_comma ? comma_ : point_;
  const MarkSeen& other = is_comma ? point_ : comma_;
  if (other.line > 0) {
    fail(
        fmt::format("{} and {}'s {} use different decimal marks, so one may set thousands "
                    "apart; write both with a decimal point alone",
                    quote_cell(cell), origin_.row(other.line), quote_cell(other.cell)));
  }
  if (own.line == 0) own = {line_, cell};
  comma_is_sure_ = comma_is_sure_ || (is_comma && !could_be_thousands(cell));
}

std::optional<double> TableReader::loose_number(std::size_t column, bool* has_comma) const {
  if (const auto stored = stored_number(column)) return stored;
  const std::string& cell = text(column);
  if (const auto plain = parse_number(cell)) return plain;
  if (const auto typed = typed_number(cell.ends_with('%') ? without_percent(cell) : cell)) {
    if (has_comma != nullptr) *has_comma = cell.find(',') != std::string::npos;
    return typed;
  }
  const std::string word = lower_case(cell);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  return std::nullopt;
}

double TableReader::number(std::size_t column, const char* advice) {
  if (const auto stored = stored_number(column); stored && std::isfinite(*stored)) return *stored;
  const std::string& cell = text(column);
  std::optional<double> value = parse_number(cell);
  if (!value) value = loose_number(column);
  if (!value || !std::isfinite(*value)) {
    fail(fmt::format("column {} needs a finite number, and {}{}", quote(typed_header_[column]),
                     cell.empty() ? "is empty" : "has " + quote_cell(cell), advice));
  }
  if (const std::size_t mark = cell.find_first_of(".,"); mark != std::string::npos)
    note_decimal_mark(cell, cell[mark] == ',');
  return *value;
}

std::optional<bool> TableReader::loose_flag(std::size_t column) const {
  if (const auto stored = stored_number(column); stored == 0 || stored == 1) return stored == 1;
  const std::string word = name_key(text(column));
  if (word == "1" || word == "true" || word == "t" || word == "yes") return true;
  if (word.empty() || word == "0" || word == "false" || word == "f" || word == "no") return false;
  return std::nullopt;
}

bool TableReader::flag(std::size_t column) const {
  if (const auto value = loose_flag(column)) return *value;
  fail(fmt::format("column {} needs true, false, 1 or 0, and has {}", quote(typed_header_[column]),
                   quote_cell(text(column))));
}

double TableReader::weight(std::size_t column) {
  if (!loose_number(column)) return flag(column) ? 1 : 0;
  const double value = number(column);
  if (value < 0) fail("column " + quote(typed_header_[column]) + " cannot be negative");
  return value;
}

std::string_view TableReader::name(std::size_t column) const {
  const std::string& cell = text(column);
  if (cell.empty()) fail("column " + quote(typed_header_[column]) + " is empty");
  return unguarded(cell);
}

std::string TableReader::quote_cell(std::string_view cell) const {
  return quote(cell, needs_.is_secret ? 8 : 60);
}

void TableReader::fail(const std::string& cause) const {
  throw InputError(origin_.at(line_), cause);
}

}  // namespace tacit
