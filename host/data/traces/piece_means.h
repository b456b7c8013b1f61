// One variable's mean level, and the mean size of its changes, in each piece of a file.
#pragma once

#include "privacy/episodes.h"

namespace tacit {

struct PieceMeans {
  std::vector<double> levels, changes;
  double variance_within = 0;  // Of the level, in the mean over pieces.
};

PieceMeans piece_means(const Episodes& file, std::size_t variable);

}  // namespace tacit
