#include "irl/attack.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "irl/bellman_fit.h"
#include "irl/linear_program.h"
#include "irl/maxent.h"
#include "irl/preference.h"

namespace tacit {

bool Recovery::degenerate() const {
  const auto is_zero = [](const std::vector<double>& values) {
    return std::all_of(values.begin(), values.end(),
                       [](double value) { return std::abs(value) <= 1e-7; });
  };
  return !failed() && is_zero(reward) && is_zero(action_rewards);
}

Recovery Attack::run(const Mdp& mdp, const Observation& seen, const AttackOptions& options) const {
  if (options.discount < 0) return solve(mdp, seen, options);
  return solve(mdp.with_discount(options.discount), seen, options);
}

std::span<const Attack> attacks() {
  using Sees = Attack::Sees;
  static constexpr std::array kAttacks = {
      Attack{"lp", "Ng and Russell's linear program: the policy must be optimal", Sees::kActions,
             attack_hard_lp},
      Attack{"lp-soft", "the same, but a state may break its margin at a price", Sees::kActions,
             attack_soft_lp},
      Attack{"maxent", "the reward under which a soft-optimal agent is likeliest to act so",
             Sees::kProbabilities, attack_maxent},
      Attack{"preference", "what the policy does more than random play is taken to pay; any size",
             Sees::kProbabilities, attack_preference},
      Attack{"q-values", "least squares on the Bellman equation; it needs the Q-values",
             Sees::kQValues, attack_q_values},
  };
  return kAttacks;
}

}  // namespace tacit
