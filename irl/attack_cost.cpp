#include "irl/attack_cost.h"

#include <algorithm>

#include "irl/transition_matrix.h"

namespace tacit {

AttackCosts::AttackCosts(const Mdp& mdp)
    : states_(mdp.states()),
      rows_(static_cast<double>(mdp.offered_rows().size())),
      outcomes_(static_cast<double>(mdp.all_outcomes().size())) {
  const RowMatrix moves = transition_matrix(mdp);
  factor_work_ = factor_work(mixing_matrix(mdp, Eigen::VectorXd::Ones(moves.rows())) * moves);
}

bool AttackCosts::suits_factors() const {
  return factors_are_quicker(Solves::kFew, states_, factor_work_, product_work());
}

bool AttackCosts::is_quick(const Attack& attack) const {
  if (attack.name == "preference") return true;
  if (attack.sees == Attack::Sees::kActions) return outcomes_ <= 2000;
  // In so few states, even a dense world has quick iterations and small factors.
  if (states_ <= 1000 && outcomes_ <= 2e6) return true;
  const double step_work = factor_work_ + product_work();
  return step_work * (attack.sees == Attack::Sees::kQValues ? 1 : 20) <= 1e5 * states_;
}

}  // namespace tacit
