// The one form of what agents did: users' logs, an attacker's watched steps, and the trajectories
// that an eavesdropper compares. The readers are in host/data/.
#pragma once

#include <functional>

#include "privacy/string_ids.h"

namespace tacit {

enum class StepEnd : std::uint32_t {
  kGoesOn,  // Also a time-out, after which the episode could have gone on.
  kEnds,
  // These two are for a log that marks no endings. A step is unmarked until its user's next row is
  // known. Then the user goes on, unless that row starts elsewhere.
  kUnmarked,
  kUserStops,
};

struct Episodes;

// Appends the step in a table's or an array's next row, if that row has one. False past the end.
using StepSource = std::function<bool(Episodes& steps)>;

// A row per step. A column that the source lacks, or that its reader has no use for, is empty.
struct Episodes {
  std::vector<std::string> variables = {};  // Of an observation.

  std::vector<std::uint32_t> users = {};
  std::vector<double> times = {};
  std::vector<double> observations = {}, next_observations = {};  // [row][variable]
  std::vector<double> actions = {};
  std::vector<double> rewards = {}, propensities = {};
  std::vector<StepEnd> endings = {};

  // A named user, state or action stands in its column as the number of its name here. Where a
  // finite world is given, states and actions have the world's numbers instead.
  StringIds user_names = {}, state_names = {}, action_names = {};

  // The rows of one agent, in order of time.
  struct Episode {
    std::string name;
    // The row of each transition's first observation. The next row holds the second.
    std::vector<std::size_t> transitions;
    // Episodes of one group, such as one user's, are not independent. Empty if it stands alone.
    std::string group = {};
    double start = 0;                    // The time that the episode's own clock counts from.
    std::vector<std::string> tags = {};  // Its value in each column that no episode changes.

    const std::string& unit() const { return group.empty() ? name : group; }
  };
  // Those with a transition. Empty until the rows are sorted, since a log's users may take turns.
  std::vector<Episode> episodes = {};

  const double* row(std::size_t index) const { return &observations[index * variables.size()]; }
  void drop_variable(const std::string& name);  // If there is one of this name.
  // `states` is [step][variable].
  void add_episode(std::string name, const std::vector<double>& states);

  // For a source that is too long to hold: replaces the rows by the source's next few thousand.
  // Names keep their numbers. False once the source has no more.
  bool read_batch(const StepSource& source);
};

}  // namespace tacit
