#include "host/data/table/memory_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"

namespace tacit {
namespace {

// Nothing for a column that cannot be read.
std::optional<std::size_t> checked_length(const InputColumn& column, const std::string& table) {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) throw InputError(table, fmt::format("column {} {}", quote(column.name), cause));
  };
  const auto length = std::visit(
      [&](const auto& cells) -> std::optional<std::size_t> {
        if constexpr (requires { cells.size(); }) {
          return cells.size();
        } else if constexpr (requires { cells.codes; }) {
          for (const std::int32_t code : cells.codes)
            require(code >= 0 && code < std::ssize(cells.names), "has a code without a name");
          return cells.codes.size();
        } else if constexpr (requires { cells.microseconds; }) {
          require(
              cells.utc_offsets.empty() || cells.utc_offsets.size() == cells.microseconds.size(),
              "needs an offset for each time, or none");
          return cells.microseconds.size();
        } else {
          return std::nullopt;
        }
      },
      column.cells);
  require(column.missing.empty() || !length || column.missing.size() == length,
          "needs a mark of missing for each row, or none");
  return length;
}

std::size_t rows_of_part(const std::vector<InputColumn>& part, const std::string& table) {
  const InputColumn* first = nullptr;
  std::size_t rows = 0;
  for (const InputColumn& column : part) {
    const auto length = checked_length(column, table);
    if (!length) continue;
    if (first != nullptr && length != rows) {
      throw InputError(table, fmt::format("column {} has {} rows, and column {} has {}",
                                          quote(column.name), *length, quote(first->name), rows));
    }
    first = first == nullptr ? &column : first;
    rows = *length;
  }
  // One row lets a column that cannot be read give its cause.
  return first == nullptr && !part.empty() ? 1 : rows;
}

Origin origin_of(const InputTable& table) {
  Origin origin{table.name, {0}};
  for (std::size_t part = 0; part + 1 < table.parts.size(); ++part)
    origin.part_starts.push_back(origin.part_starts.back() +
                                 rows_of_part(table.parts[part], table.name));
  return origin;
}

// The float32 0.1 is the number 0.1, as it would be in a file.
double as_written(float value) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  return parse_number(std::string_view(digits.data(), end)).value_or(value);
}

}  // namespace

MemoryReader::MemoryReader(const InputTable& table, TableNeeds needs)
    : TableReader(origin_of(table), std::move(needs)) {
  if (table.parts.empty()) fail("it has no columns");
  rows_ = origin().part_starts.back() + rows_of_part(table.parts.back(), table.name);
  std::vector<std::string> names;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (const std::vector<InputColumn>& part : table.parts) {
    std::vector<const InputColumn*>& own = parts_.emplace_back();
    std::map<std::string, int> repeats;
    for (const InputColumn& column : part) {
      const auto [place, is_new] =
          places.try_emplace({column.name, repeats[column.name]++}, names.size());
      if (is_new) names.emplace_back(trim(valid_text(column.name)));
      own.resize(names.size());
      own[place->second] = &column;
    }
  }
  for (std::vector<const InputColumn*>& part : parts_) part.resize(names.size());
  texts_.resize(names.size());
  set_header(names);
  require_columns();
}

bool MemoryReader::next() {
  stop_if_requested();
  const std::vector<std::size_t>& starts = origin().part_starts;
  while (line_ < rows_) {
    while (part_ + 1 < starts.size() && starts[part_ + 1] <= line_) ++part_;
    row_ = line_++ - starts[part_];
    if (!is_empty_row()) return true;
  }
  refuse_doubtful_commas();
  return false;
}

bool MemoryReader::is_empty_row() const {
  for (std::size_t column = 0; column < header().size(); ++column) {
    if (header()[column].empty() || parts_[part_][column] == nullptr) continue;
    if (!is_readable(column) || !is_missing(*parts_[part_][column])) return false;
  }
  return true;
}

bool MemoryReader::is_missing(const InputColumn& column) const {
  if (!column.missing.empty() && column.missing[row_]) return true;
  if (const auto* reals = std::get_if<std::vector<double>>(&column.cells))
    return std::isnan((*reals)[row_]);
  if (const auto* reals = std::get_if<std::vector<float>>(&column.cells))
    return std::isnan((*reals)[row_]);
  const auto* categories = std::get_if<InputColumn::Categories>(&column.cells);
  return categories != nullptr && categories->names[categories->codes[row_]].empty();
}

bool MemoryReader::is_readable(std::size_t column) const {
  const InputColumn* own = parts_[part_][column];
  return own != nullptr && !std::holds_alternative<InputColumn::Unreadable>(own->cells);
}

std::optional<double> MemoryReader::stored_number(std::size_t column) const {
  if (!is_readable(column) || is_missing(*parts_[part_][column])) return std::nullopt;
  return std::visit(
      [&]<class Cells>(const Cells& cells) -> std::optional<double> {
        if constexpr (std::is_same_v<Cells, std::vector<float>>) {
          return as_written(cells[row_]);
        } else if constexpr (requires { cells.size(); }) {
          return static_cast<double>(cells[row_]);
        } else {
          return std::nullopt;
        }
      },
      parts_[part_][column]->cells);
}

std::optional<Moment> MemoryReader::moment(std::size_t column) const {
  const InputColumn* own = parts_[part_][column];
  const auto* times = own == nullptr ? nullptr : std::get_if<InputColumn::Times>(&own->cells);
  if (times == nullptr || is_missing(*own)) return TableReader::moment(column);
  return moment_at(times->microseconds[row_], times->utc_offsets.empty()
                                                  ? std::nullopt
                                                  : std::optional(times->utc_offsets[row_]));
}

const std::string& MemoryReader::text(std::size_t column) const {
  const InputColumn* own = parts_[part_][column];
  if (own == nullptr) fail("this table lacks the column " + quote(typed_header()[column]));
  if (const auto* unreadable = std::get_if<InputColumn::Unreadable>(&own->cells)) {
    throw InputError(origin().name, fmt::format("column {} cannot be read: {}",
                                                quote(typed_header()[column]), unreadable->cause));
  }
  std::string& text = texts_[column];
  text.clear();
  if (is_missing(*own)) return text;
  std::visit(
      [&]<class Cells>(const Cells& cells) {
        if constexpr (std::is_same_v<Cells, std::vector<bool>>) {
          text = cells[row_] ? "True" : "False";
        } else if constexpr (requires { cells.size(); }) {
          fmt::format_to(std::back_inserter(text), "{}", cells[row_]);
        } else if constexpr (requires { cells.codes; }) {
          text = trim(valid_text(cells.names[cells.codes[row_]]));
        } else {
          text = format_moment(*moment(column));
        }
      },
      own->cells);
  return text;
}

}  // namespace tacit
