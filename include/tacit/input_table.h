// A table in memory. It can be given wherever a CSV file can, and its columns mean the same.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tacit {

struct InputColumn {
  struct Times {
    std::vector<std::int64_t> microseconds;      // Since 1970.
    std::vector<std::int32_t> utc_offsets = {};  // In seconds, where the times have a zone.
  };
  struct Categories {
    std::vector<std::string> names;
    std::vector<std::int32_t> codes;  // Each row's place in `names`.
  };
  // Only a call that needs this column fails, with this cause.
  struct Unreadable {
    std::string cause;
  };

  std::string name;  // An index without a name has an empty one.
  std::variant<std::vector<double>, std::vector<float>, std::vector<std::int64_t>,
               std::vector<bool>, Categories, Times, Unreadable>
      cells;
  std::vector<bool> missing = {};  // Per row, or empty if no row is. NaN is missing too.
};

struct InputTable {
  // One list of columns, or several that follow each other and are matched by name. An eavesdropper
  // never joins two parts into one episode.
  std::vector<std::vector<InputColumn>> parts;
  std::string name = "table";  // For messages.
};

}  // namespace tacit
