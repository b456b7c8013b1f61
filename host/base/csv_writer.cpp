#include "host/base/csv_writer.h"

#include <cmath>

#include "host/base/text.h"

namespace tacit {
namespace {

// A spreadsheet would run such a name. It shows one that begins with an apostrophe as text. A name
// that looks guarded already gets another, or it would lose its own when it is read.
bool reads_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string::npos && text != "-inf" &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",;\t\"\n\r") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text)
    quoted += letter == '"' ? std::string("\"\"") : std::string(1, letter);
  return quoted + '"';
}

std::string csv_name(const std::string& name) {
  const bool is_number = std::isfinite(parse_number(name).value_or(NAN));
  return csv_cell(reads_as_formula(name) && !is_number ? "'" + name : name);
}

std::string_view unguarded(std::string_view name) {
  return name.starts_with('\'') && reads_as_formula(name.substr(1)) ? name.substr(1) : name;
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

}  // namespace tacit
