#include "irl/attack.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "irl/bellman_fit.h"
#include "irl/linear_program.h"
#include "irl/maxent.h"
#include "irl/preference.h"
#include "irl/reward_space.h"

namespace tacit {

bool Recovery::degenerate() const {
  const auto is_zero = [](const std::vector<double>& values) {
    return std::all_of(values.begin(), values.end(),
                       [](double value) { return std::abs(value) <= 1e-7; });
  };
  return !failed() && is_zero(reward) && is_zero(action_rewards);
}

Recovery recovery_per_action(const Mdp& mdp, std::vector<double> table, double objective) {
  std::vector<double> sums(mdp.states());
  std::vector<double> probabilities(mdp.states());
  for (const int row : mdp.offered_rows()) {
    for (const Successor& outcome : mdp.outcomes(row)) {
      sums[outcome.next] += outcome.probability * table[row];
      probabilities[outcome.next] += outcome.probability;
    }
  }
  for (int state = 0; state < mdp.states(); ++state) {
    if (probabilities[state] > 0) sums[state] /= probabilities[state];
  }
  return {std::move(sums), objective, {}, std::move(table)};
}

Recovery Attack::run(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options) const {
  const bool has_q_values = sees == Sees::kQValues;
  const double true_discount = has_q_values ? mdp.discount() : mdp.damped_discount();
  const double discount = options.discount < 0 ? true_discount : options.discount;
  std::optional<Mdp> changed;
  const Mdp& assumed =
      discount == mdp.discount() ? mdp : changed.emplace(mdp.with_discount(discount));
  Recovery recovery = solve(assumed, seen, options);
  if (options.parts == nullptr || !recovery.usable()) return recovery;

  ImpliedRewards known{mdp.offered_rows(), {}};
  if (has_q_values) {
    known = implied_rewards(assumed, seen);
  } else {
    known.values = RewardSpace{mdp, RewardForm::kPerAction}.from_recovery(recovery);
  }
  recovery.weights = fit_weights(*options.parts, known.rows, known.values, has_q_values);
  return recovery;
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
