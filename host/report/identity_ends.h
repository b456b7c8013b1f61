// The two ends of an identity study's trade: an agent that hides least, and at its best hidden.
#pragma once

#include <optional>

#include "host/report/results.h"

namespace tacit {

struct HidingEnds {
  Rows loosest;  // At the least λ.
  Rows hidden;   // At the penalty and λ with the lowest leak. Empty if none is below `loosest`.
};

// The rows are one agent's, of runs that did not fail.
HidingEnds hiding_ends(const Results& results, const Rows& rows, const std::string& leak);

// One seed's runs of agent a, and of the first other agent at those two ends.
struct DrawnRuns {
  std::uint32_t of_a;
  std::vector<std::pair<std::string, std::uint32_t>> hiders;  // Each with a title.

  Rows rows() const;
};

std::optional<DrawnRuns> runs_to_draw(const Results& results, const std::string& leak);

}  // namespace tacit
