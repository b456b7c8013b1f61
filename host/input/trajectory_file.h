// Trajectories from anywhere, as CSV: `episode`, perhaps `step`, and a column per state variable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacit {

struct Trajectories {
  struct Episode {
    std::string name;
    // Of each transition, the row of its first state. The next row is its second.
    std::vector<std::size_t> transitions;
  };

  std::string file;
  std::vector<std::string> variables;  // In order of name, whatever the file's order.
  std::vector<double> values;          // [row][variable]
  std::vector<Episode> episodes;       // Those with a transition.

  const double* row(std::size_t index) const { return &values[index * variables.size()]; }
};

// Without `step`, an episode's rows are taken in the file's order. Where whole steps skip a
// number, there is no transition across the gap. Errors name `file`.
Trajectories parse_trajectories(std::string_view text, const std::string& file);

}  // namespace tacit
