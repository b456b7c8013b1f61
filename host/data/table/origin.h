// How a message names a table and its rows.
#pragma once

#include <string>
#include <vector>

namespace tacit {

// A `line` counts from 1, through a file or through all the parts of a table in memory.
struct Origin {
  std::string name;
  // Only in memory: the rows before each part. Messages then count rows from 0, as programs do.
  std::vector<std::size_t> part_starts = {};

  bool is_file() const { return part_starts.empty(); }
  std::size_t part_of(std::size_t line) const;
  std::string at(std::size_t line) const;   // As in "log.csv:3" or "logs, row 2".
  std::string row(std::size_t line) const;  // As in "line 3" or "row 2".
};

}  // namespace tacit
