// Attacks what was released of a world, and scores the result beside its chance level.
#pragma once

#include "host/reward/world.h"

namespace tacit {

struct Leak {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::shared_ptr<const Recovery> recovery;
  // `degenerate`, each measure, and each measure's `chance_` twin. A failed or
  // degenerate attack has no scores.
  Json cells;
};

AttackOptions attack_options(const Settings& settings);

Leak measure_leak(const World& world, const Attack& attack, const Observation& seen,
                  const Settings& settings, int threads);

// The larger of the p-values against shuffled rewards and against random policies. Against the
// shuffles alone, as many as one random policy in seven would pass for a leak at 0.05.
double leak_p_value(const World& world, const Attack& attack, const Leak& leak,
                    const Settings& settings, int threads);

}  // namespace tacit
