// The wording of InputErrors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tacit/context.h"

namespace tacit {

std::string at_line(const std::string& file, std::size_t line);

// Says that `word` is no known `kind`, and names the nearest that is.
std::string unknown(std::string_view kind, std::string_view word,
                    const std::vector<std::string>& known);

// Whether `word` looks like a slip for `meant`, or like `meant` with a word added.
bool is_near(std::string_view word, std::string_view meant);

// For the tables of methods, attacks and presets.
template <class Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view kind,
                       const std::string& place) {
  for (const auto& row : table) {
    if (row.name == name) return row;
  }
  throw InputError(place, unknown(kind, name, names_of(table)));
}

}  // namespace tacit
