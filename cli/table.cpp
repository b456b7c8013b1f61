#include "cli/table.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/text.h"

namespace tacit {
namespace {

std::string aligned(const std::vector<std::vector<std::string>>& lines,
                    const std::vector<bool>& to_right) {
  std::vector<std::size_t> widths(to_right.size(), 0);
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], count_letters(cells[i]));
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - count_letters(cells[i]), ' ');
      text += (to_right[i] ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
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

}  // namespace

std::string format_table(const Json& rows) {
  if (rows.empty()) return {};
  std::vector<std::vector<std::string>> lines(rows.size() + 1);
  std::vector<bool> to_right;
  for (const auto& column : rows.front().items()) {
    const auto any_cell = [&](auto test) {
      return std::any_of(rows.begin(), rows.end(),
                         [&](const Json& row) { return test(row.value(column.key(), Json())); });
    };
    if (!any_cell([](const Json& cell) { return !cell.is_null(); })) continue;
    to_right.push_back(any_cell([](const Json& cell) { return cell.is_number(); }));
    lines[0].push_back(column.key());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i + 1].push_back(format_cell(rows[i].value(column.key(), Json())));
    }
  }
  return aligned(lines, to_right);
}

std::string format_fields(const Json& object) {
  std::vector<std::vector<std::string>> lines;
  for (const auto& item : object.items()) lines.push_back({item.key(), format_cell(item.value())});
  return aligned(lines, {false, false});
}

std::string wrapped(const std::string& text) {
  constexpr std::size_t kWidth = 100;
  std::string lines = text;
  std::size_t start = 0;
  std::size_t space = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] == '\n') start = i + 1;
    if (lines[i] == ' ') space = i;
    if (i < start + kWidth || space <= start) continue;
    lines[space] = '\n';
    start = space + 1;
  }
  return lines;
}

}  // namespace tacit
