// Trajectories from anywhere, as CSV: perhaps `episode` and `step`, and a column per state
// variable.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tacit/value.h"

namespace tacit {

struct Trajectories {
  struct Episode {
    std::string name;
    // Of each transition, the row of its first state. The next row is its second.
    std::vector<std::size_t> transitions;
    // Episodes of one group are not independent. Without one, an episode stands alone.
    std::string group = {};
    double start = 0;  // The step that its time counts from.

    const std::string& unit() const { return group.empty() ? name : group; }
  };

  std::string file;
  std::vector<std::string> variables;  // In order of name, whatever the file's order.
  std::vector<double> values;          // [row][variable]
  std::vector<double> steps;           // Per row.
  std::vector<Episode> episodes;       // Those with a transition.
  std::vector<std::string> labels =
      {};  // Columns that were not read, since their names are a label's.
  std::string group_column = {};
  std::map<std::string, std::string> typed_names = {};  // Of the columns.

  const double* row(std::size_t index) const { return &values[index * variables.size()]; }
  // Each step has a number for each variable, in their order.
  void add_episode(std::string name, const std::vector<double>& states);
};

struct TrajectoryColumns {
  std::vector<std::string> variables = {};  // By default, all that are not labels.
  // By default, one whose name is that of a person's label, such as `user`.
  std::optional<std::string> group = {};
  Renames renames = {};
};

// Without `episode`, the file is one episode. Without `step`, an episode's rows are taken in the
// file's order. Where whole steps skip a number, there is no transition across the gap. Errors name
// `file`.
Trajectories parse_trajectories(std::string_view text, const std::string& file,
                                const TrajectoryColumns& columns = {});

}  // namespace tacit
