// Two files' episodes, as the eavesdropper is to compare them.
#pragma once

#include <array>

#include "host/data/traces/trajectory_file.h"

namespace tacit {

// The judge deals episodes into this many.
constexpr std::size_t kFolds = 4;

// One to train on, one to choose the classifier by, and one to test.
constexpr std::size_t kLeastUnits = 3;

// What of a variable differs between two runs, and changes too slowly to be sure of. The scale
// includes the level.
enum class Drift { kNone, kLevel, kScale };

struct Comparison {
  std::array<Trajectories, 2> files;
  // Per variable, if any: its level wanders too slowly to compare, so only its changes are seen.
  std::vector<bool> wanders = {};
  std::vector<Drift> drifts = {};  // Per variable, if any.
  bool has_clock = true;           // The time within an episode means something.
  // Per file: its episodes are pieces of one run, and its units stretches of it, in order.
  std::array<bool, 2> is_run = {};
  std::vector<std::string> left_out_columns = {};
  std::vector<std::string> notes = {};
  bool shows_length = false;  // It is known to be the agents who end their episodes.

  std::size_t variables() const { return files[0].variables.size(); }
  bool is_chained() const { return is_run[0] || is_run[1]; }
  std::string typed_name(const std::string& column) const;
  bool shows_level(std::size_t variable) const { return wanders.empty() || !wanders[variable]; }
};

// The episodes of each group, or each episode alone, in order of first appearance.
using Unit = std::vector<const Trajectories::Episode*>;
std::vector<Unit> units_of(const Episodes& file);

}  // namespace tacit
