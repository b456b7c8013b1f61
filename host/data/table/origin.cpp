#include "host/data/table/origin.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/base/error.h"

namespace tacit {

std::size_t Origin::part_of(std::size_t line) const {
  if (is_file()) return 0;
  return std::lower_bound(part_starts.begin() + 1, part_starts.end(), line) - part_starts.begin() -
         1;
}

std::string Origin::at(std::size_t line) const {
  if (is_file()) return at_line(name, line);
  return line == 0 ? name : fmt::format("{}, {}", name, row(line));
}

std::string Origin::row(std::size_t line) const {
  if (is_file()) return fmt::format("line {}", line);
  if (part_starts.size() == 1) return fmt::format("row {}", line - 1);
  const std::size_t part = part_of(line);
  return fmt::format("row {} of table {}", line - 1 - part_starts[part], part);
}

}  // namespace tacit
