// Deals units into folds. Each fold is tested by classifiers that were trained, and chosen, on the
// others.
#pragma once

#include <optional>

#include "core/random.h"
#include "host/data/traces/comparison.h"

namespace tacit {

struct Fold {
  std::array<std::vector<Unit>, 2> units;  // At least one of each file.
  // The folds that classifiers train on for their audition on this one.
  std::vector<std::size_t> teachers;
  // The fold whose audition chooses the classifier for this one. This one is not its teacher.
  std::size_t chooser = 0;
};

using Deal = std::vector<Fold>;  // Of three folds, if a file has only three units.

// At random. A run is dealt in quarters, so that few pieces have a neighbour in another fold.
Deal deal_apart(const Comparison& comparison, Key key);

// Runs are dealt in short turns, so that every fold has every season. Nothing if no run is long
// enough for more turns than folds.
std::optional<Deal> deal_in_turns(const Comparison& comparison);

}  // namespace tacit
