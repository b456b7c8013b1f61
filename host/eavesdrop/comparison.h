// Two files' episodes, as the eavesdropper is to compare them.
#pragma once

#include <array>

#include "host/input/trajectory_file.h"

namespace tacit {

// One to train on, and two to give the score a variance.
constexpr std::size_t kLeastUnits = 3;

struct Comparison {
  std::array<Trajectories, 2> files;
  // Per variable, if any: its level wanders too slowly to compare, so only its changes are seen.
  std::vector<bool> wanders = {};
  bool has_clock = true;  // The time within an episode means something.
  // The units are stretches of one run, in order. The first ones then train, to keep them apart.
  bool is_chained = false;
  bool has_independent_units = true;  // Enough of them for an interval.
  std::vector<std::string> left_out_columns = {};
  std::vector<std::string> notes = {};

  std::size_t variables() const { return files[0].variables.size(); }
  std::string typed_name(const std::string& column) const;
  bool shows_level(std::size_t variable) const { return wanders.empty() || !wanders[variable]; }
};

// The episodes of each group, or each episode alone, in order of first appearance.
using Unit = std::vector<const Trajectories::Episode*>;
std::vector<Unit> units_of(const Trajectories& file);

}  // namespace tacit
