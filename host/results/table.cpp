#include "host/results/table.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tacit {
namespace {

// A spreadsheet would run such a name. It shows one that begins with an apostrophe as text.
bool reads_as_formula(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string::npos && text != "-inf" &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

// Columns on a terminal: every byte but UTF-8's continuations.
std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
  });
}

std::string aligned(const std::vector<std::vector<std::string>>& lines,
                    const std::vector<bool>& to_right) {
  std::vector<std::size_t> widths(to_right.size(), 0);
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], width_of(cells[i]));
  }
  std::string text;
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - width_of(cells[i]), ' ');
      text += (to_right[i] ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",;\t\"\n\r") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text)
    quoted += letter == '"' ? std::string("\"\"") : std::string(1, letter);
  return quoted + '"';
}

std::string csv_header(const std::vector<std::string>& columns) {
  Json names;
  for (const std::string& column : columns) names[column] = column;
  return csv_line(columns, names);
}

std::string csv_line(const std::vector<std::string>& columns, const Json& row) {
  std::string line;
  for (const std::string& column : columns) {
    const auto cell = row.find(column);
    std::string text = cell == row.end() ? "" : to_text(*cell);
    if (!text.empty() && cell->is_string() && reads_as_formula(text)) text.insert(0, "'");
    line += csv_cell(text) + ',';
  }
  line.back() = '\n';
  return line;
}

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

}  // namespace tacit
