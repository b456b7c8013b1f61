#include "host/data/number_table.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"

namespace tacit {
namespace {

// All but an index and the columns of text. A gap among numbers is then an error, and moves no
// column.
std::vector<std::size_t> number_columns(const TableSource& source, NumberTable& table) {
  const auto reader = source.open({.required = {}, .may_count_columns = true});
  std::vector<bool> has_number(reader->header().size());
  std::vector<bool> has_text = has_number;
  while (std::ranges::count(has_number, false) > 0 && reader->next()) {
    stop_if_requested();
    for (std::size_t column = 0; column < has_number.size(); ++column) {
      has_number[column] = has_number[column] || reader->loose_number(column).has_value();
      has_text[column] = has_text[column] || !reader->text(column).empty();
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < has_number.size(); ++column) {
    if (reader->typed_header()[column].empty()) continue;
    if (!reader->header()[column].empty() && (has_number[column] || !has_text[column])) {
      columns.push_back(column);
    } else {
      table.labels.push_back(reader->typed_header()[column]);
    }
  }
  if (columns.empty()) reader->fail("a world's table needs a column of numbers");
  return columns;
}

}  // namespace

NumberTable read_number_table(const TableSource& source) {
  NumberTable table;
  const std::vector<std::size_t> columns = number_columns(source, table);
  table.columns = static_cast<int>(columns.size());
  const auto reader = source.open({.required = {}, .may_count_columns = true});
  for (; reader->next(); ++table.rows) {
    stop_if_requested();
    if (table.cells.size() + columns.size() > kMaxTableNumbers)
      reader->fail("a world's table holds ten million numbers at most");
    for (const std::size_t column : columns) {
      const auto number =
          static_cast<float>(reader->number(column, "; fill the gap, or remove the row"));
      if (!std::isfinite(number))
        reader->fail(fmt::format("{} is too large for a float", reader->typed_header()[column]));
      table.cells.push_back(number);
    }
  }
  if (table.rows == 0) reader->fail("a world's table needs a row of numbers below its header");
  return table;
}

}  // namespace tacit
