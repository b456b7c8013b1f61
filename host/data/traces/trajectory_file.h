// Trajectories from anywhere, as a table: a column per state variable, and perhaps some that say
// whose a row is, and when.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "privacy/episodes.h"
#include "tacit/value.h"

namespace tacit {

class TableSource;

// Episodes, with what their table showed beside them. The variables are in order of name.
struct Trajectories : Episodes {
  std::string file = {};
  std::map<std::string, std::string> left_out = {};  // Columns that are no variables, and why.
  std::string group_column = {};
  std::map<std::string, std::string> typed_names = {};  // Of the columns.

  // A column that never changes within an episode.
  struct Tag {
    std::string column;
    bool is_id;  // By its name.
  };
  std::vector<Tag> tags = {};
  // What `times` count: the rows as they stand, a number that the table gives, or a clock's usual
  // interval.
  enum class Counted { kRows, kNumbers, kIntervals, kUnevenTimes };
  Counted counted = Counted::kRows;
  double interval = 0;            // Of an even clock; in seconds for kIntervals.
  bool is_in_utc = false;         // As Unix times are, so that midnight may not be the local one.
  bool may_be_in_london = false;  // Whose winter time is UTC too.
  std::vector<std::string> notes = {};  // On how it was read.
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
