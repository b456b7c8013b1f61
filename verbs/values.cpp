#include "verbs/values.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/columns.h"
#include "host/data/table/spelling.h"

namespace tacit {

Json as_json(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return *whole;
  // NaN stays a number, for the setting that refuses it to name.
  if (const auto* real = std::get_if<double>(&value))
    return std::isnan(*real) ? Json(*real) : json_number(*real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (std::holds_alternative<std::monostate>(value)) return nullptr;
  Json items = Json::array();
  for (const Value& item : std::get<List>(value)) items.push_back(as_json(item));
  return items;
}

Json as_rows(const Table& table) {
  Json rows = Json::array();
  for (const List& cells : table.rows) {
    Json& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[table.columns[i]] = as_json(cells[i]);
  }
  return rows;
}

Table as_table(const Json& rows) {
  Table table;
  if (rows.empty()) return table;
  for (const auto& item : rows.front().items()) table.columns.push_back(item.key());
  for (const Json& row : rows) {
    List& cells = table.rows.emplace_back();
    for (const std::string& column : table.columns) cells.push_back(as_value(row.at(column)));
  }
  return table;
}

const Value& Table::at(std::size_t row, const std::string& column) const {
  const auto found = std::find(columns.begin(), columns.end(), column);
  if (found == columns.end()) throw std::out_of_range("the table has no column " + column);
  return rows.at(row).at(found - columns.begin());
}

std::vector<Assignment> as_assignments(const Overrides& overrides) {
  std::vector<Assignment> all;
  for (const auto& [key, value, place] : overrides) {
    const Json json = as_json(value);
    all.push_back({key, json, place.empty() ? "--set " + key + "=" + to_text(json) : place});
  }
  return all;
}

Overrides parse_overrides(const std::vector<std::string>& texts) {
  Overrides all;
  for (const auto& [key, value, place] : parse_assignments(texts))
    all.push_back({key, as_value(value), place});
  return all;
}

std::optional<std::size_t> place_of_column(const std::string& ours, std::vector<std::string> header,
                                           const Overrides& settings) {
  constexpr std::string_view kRename = "rename.";
  ColumnNames names{.with_aliases = {ours}};
  for (const Override& setting : settings) {
    const auto* theirs = std::get_if<std::string>(&setting.value);
    if (setting.key.starts_with(kRename) && theirs != nullptr)
      names.renames[setting.key.substr(kRename.size())] = *theirs;
  }
  for (std::string& name : header) name = column_key(trim(valid_text(name)));
  names.apply(header);
  const auto found = std::find(header.begin(), header.end(), ours);
  if (found == header.end()) return std::nullopt;
  return found - header.begin();
}

Json parse_values(const std::string& text, char separator) {
  Json values = Json::array();
  for (const std::string_view part : split(text, separator))
    values.push_back(parse_value(std::string(part)));
  return values;
}

}  // namespace tacit
