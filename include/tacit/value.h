// Values whose type depends on their name: settings, and the cells of tables.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace tacit {

// What a result holds where its JSON has null.
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

struct Value;
using List = std::vector<Value>;

// std::monostate is an undefined cell.
struct Value : std::variant<std::monostate, bool, std::int64_t, double, std::string, List> {
  using variant::variant;
};

// Sets a key of `tacit info --settings`, as in {"lake.wind", 0.1} or {"dqn.hidden", List{32, 16}}.
struct Override {
  std::string key;
  Value value;
  std::string place = {};  // Where a user wrote it, for messages; by default, as --set would.
};

// A later one wins.
using Overrides = std::vector<Override>;

// From tacit's name for a column to the one that a file has for it.
using Renames = std::map<std::string, std::string>;

struct Table {
  std::vector<std::string> columns;
  std::vector<List> rows;

  // Throws std::out_of_range.
  const Value& at(std::size_t row, const std::string& column) const;
};

}  // namespace tacit
