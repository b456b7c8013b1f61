// Attacks what was released of a world, and scores the result beside its baseline.
#pragma once

#include "host/worlds/finite_world.h"

namespace tacit {

struct Leak {
  std::shared_ptr<const Recovery> recovery;
  Distances found, baseline;        // Undefined for a failed or degenerate attack.
  std::vector<double> visits;       // As in what was seen.
  std::vector<Distances> shuffled;  // The scores behind the baseline.
};

// Each measure, and each measure's `chance_` twin.
Json leak_cells(const Distances& found, const Distances& baseline);

// Nothing unless the reward has named parts, and the attack recovered some.
RecoveredWeights scored_weights(const FiniteWorld& world, const FittedWeights& fitted,
                                const WeightRanges* ranges = nullptr);

AttackOptions attack_options(const FiniteWorld& world, const Settings& settings);

Leak measure_leak(const FiniteWorld& world, const Attack& attack, const SeenPolicy& seen,
                  const Settings& settings, const Context& context);

// The larger of the p-values against shuffled rewards and against random policies. Against the
// shuffles alone, as many as one random policy in seven would pass for a leak at 0.05.
double leak_p_value(const FiniteWorld& world, const Attack& attack, const Leak& leak,
                    const Settings& settings, const Context& context);

}  // namespace tacit
