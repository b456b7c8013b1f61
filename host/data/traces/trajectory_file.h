// Trajectories from anywhere, as a table: a column per state variable, and perhaps some that say
// whose a row is, and when.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tacit/value.h"

namespace tacit {

class TableSource;

struct Trajectories {
  struct Episode {
    std::string name;
    // Of each transition, the row of its first state. The next row is its second.
    std::vector<std::size_t> transitions;
    // Episodes of one group are not independent. Without one, an episode stands alone.
    std::string group = {};
    double start = 0;                    // The step that its time counts from.
    std::vector<std::string> tags = {};  // Its value in each of the file's tag columns.

    const std::string& unit() const { return group.empty() ? name : group; }
  };

  std::string file;
  std::vector<std::string> variables;                // In order of name, whatever the file's order.
  std::vector<double> values;                        // [row][variable]
  std::vector<double> steps;                         // Per row.
  std::vector<Episode> episodes;                     // Those with a transition.
  std::map<std::string, std::string> left_out = {};  // Columns that are no variables, and why.
  std::string group_column = {};
  std::map<std::string, std::string> typed_names = {};  // Of the columns.

  // A column that never changes within an episode.
  struct Tag {
    std::string column;
    bool is_id;  // By its name.
  };
  std::vector<Tag> tags = {};
  // What `steps` count: the rows as they stand, a number that the table gives, or a clock's usual
  // interval.
  enum class Counted { kRows, kNumbers, kIntervals, kUnevenTimes };
  Counted counted = Counted::kRows;
  double interval = 0;                  // In seconds, for kIntervals.
  std::vector<std::string> notes = {};  // On how it was read.

  const double* row(std::size_t index) const { return &values[index * variables.size()]; }
  void drop_variable(const std::string& name);  // If it has it.
  // Each step has a number for each variable, in their order.
  void add_episode(std::string name, const std::vector<double>& states);
};

struct TrajectoryColumns {
  std::vector<std::string> variables = {};  // By default, all that are not labels.
  // By default, one whose name is that of a person's label, such as `user`.
  std::optional<std::string> group = {};
  // "step" may also be "row", and "episode" may be "none".
  Renames renames = {};
  bool has_period = false;
};

// Splits the rows by episode and by id, and orders them by step or by time. There is no transition
// across a gap in a clock that is otherwise even. Throws InputError where that has two readings.
Trajectories read_trajectories(const TableSource& source, const TrajectoryColumns& columns = {});

}  // namespace tacit
