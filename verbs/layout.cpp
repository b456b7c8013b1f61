#include "verbs/layout.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "host/base/text.h"

namespace tacit {
namespace {

constexpr std::size_t kTerminalWidth = 100;

struct Column {
  std::vector<std::string> head, cells;
  bool to_right = false;

  std::size_t width() const {
    std::size_t widest = 0;
    for (const auto* part : {&head, &cells}) {
      for (const std::string& cell : *part) widest = std::max(widest, count_letters(cell));
    }
    return widest;
  }
};

std::size_t width_of(const std::vector<Column>& columns) {
  std::size_t total = 0;
  for (const Column& column : columns) total += column.width() + 2;
  return total - 2;
}

std::string aligned(const std::vector<Column>& columns) {
  std::size_t head_lines = 0;
  for (const Column& column : columns) head_lines = std::max(head_lines, column.head.size());
  std::vector<std::string> lines(head_lines + columns.front().cells.size());
  for (const Column& column : columns) {
    std::vector<std::string> cells(head_lines - column.head.size());
    cells.insert(cells.end(), column.head.begin(), column.head.end());
    cells.insert(cells.end(), column.cells.begin(), column.cells.end());
    const std::size_t width = column.width();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - count_letters(cells[i]), ' ');
      lines[i] += (column.to_right ? padding + cells[i] : cells[i] + padding) + "  ";
    }
  }
  std::string text;
  for (std::string& line : lines) text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

// Rounded for reading; an undefined value is a dash.
std::string format_cell(const Json& value) {
  if (value.is_null()) return "-";
  if (!value.is_number_float()) return to_text(value);
  const auto number = value.get<double>();
  // Short numbers are mostly settings, which should read as they were typed.
  std::string exact = to_text(value);
  if (exact.size() <= 6) return exact;
  const double size = std::abs(number);
  if (size < 1e-3 || size >= 1e6) return fmt::format("{:.2e}", number);
  return fmt::format("{:.{}f}", number, size < 100 ? 3 : 1);
}

std::vector<Column> columns_of(const Json& rows) {
  std::vector<Column> columns;
  for (const auto& item : rows.front().items()) {
    Column column{{item.key()}, {}};
    bool is_empty = true;
    for (const Json& row : rows) {
      const Json cell = row.value(item.key(), Json());
      column.cells.push_back(format_cell(cell));
      column.to_right = column.to_right || cell.is_number();
      is_empty = is_empty && cell.is_null();
    }
    if (!is_empty) columns.push_back(std::move(column));
  }
  return columns;
}

// As in "chance_" over "correlation".
void stack_name(Column& column) {
  const std::string name = column.head.front();
  const std::size_t last = name.find_last_of("_.");
  if (last == std::string::npos) return;
  const std::size_t before = column.width();
  column.head = {name.substr(0, last + 1), name.substr(last + 1)};
  if (column.width() == before) column.head = {name};
}

}  // namespace

std::string format_table(const Json& rows) { return rows.empty() ? "" : aligned(columns_of(rows)); }

std::string format_wide_table(const Json& rows, const std::string& first_value) {
  if (rows.empty()) return {};
  std::vector<Column> columns = columns_of(rows);
  if (width_of(columns) <= kTerminalWidth) return aligned(columns);
  const auto first =
      std::find_if(columns.begin(), columns.end(),
                   [&](const Column& column) { return column.head[0] == first_value; }) -
      columns.begin();
  for (Column& column : columns) stack_name(column);
  if (width_of(columns) <= kTerminalWidth) return aligned(columns);
  // A count that is 0 throughout says nothing.
  std::erase_if(columns, [](const Column& column) {
    return (column.head[0] == "failed" || column.head[0] == "degenerate") &&
           std::all_of(column.cells.begin(), column.cells.end(),
                       [](const std::string& cell) { return cell == "0"; });
  });

  const auto values = columns.begin() + first;
  const std::vector<Column> keys(columns.begin(), values);
  std::string text;
  std::vector<Column> part = keys;
  for (auto next = values; next != columns.end();) {
    // A leak stays beside its chance level, and a median beside the share that it is of.
    const auto end = std::find_if(next + 1, columns.end(), [](const Column& column) {
      return !column.head[0].starts_with("chance_") && !column.head[0].starts_with("detection_");
    });
    std::vector<Column> wider = part;
    wider.insert(wider.end(), next, end);
    if (width_of(wider) > kTerminalWidth && part.size() > keys.size()) {
      text += aligned(std::exchange(part, keys)) + '\n';
      continue;
    }
    part = std::move(wider);
    next = end;
  }
  return text + aligned(part);
}

std::string format_fields(const Json& object) {
  std::vector<Column> columns(2);
  for (const auto& item : object.items()) {
    columns[0].cells.push_back(item.key());
    columns[1].cells.push_back(format_cell(item.value()));
  }
  return aligned(columns);
}

std::string wrapped(const std::string& text, std::size_t indent) {
  std::string lines = text;
  std::size_t start = 0;
  std::size_t space = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\n') start = i + 1;
    if (lines[i] == ' ') space = i;
    if (i < start + kTerminalWidth || space <= start + indent) continue;
    lines.replace(space, 1, '\n' + std::string(indent, ' '));
    start = space + 1;
  }
  return lines;
}

std::string format_duration(double seconds) {
  const auto whole = std::llround(std::min(seconds, 1e12));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace tacit
