// The chance level of an attack: how well it scores against the true reward when the policy it
// sees is optimal for a shuffled one, and so says nothing of where the rewards really are.
#pragma once

#include "core/random.h"
#include "irl/attack.h"

namespace tacit {

// The correlation for one shuffle, or NaN where the attack failed or was degenerate.
double shuffled_correlation(const Mdp& dynamics, std::span<const double> truth,
                            const Attack& attack, const AttackOptions& options, Key key,
                            int shuffle);

// The mean of the shuffles that have a score; NaN if none has.
double chance_level(std::span<const double> shuffled);

// (1 + the shuffles that score as high) / (1 + the shuffles).
double p_value(std::span<const double> shuffled, double observed);

}  // namespace tacit
