#include "irl/attack_cost.h"

#include <algorithm>

#include "envs/finite/bellman_solver.h"

namespace tacit {

AttackCosts::AttackCosts(const Mdp& mdp) : states_(mdp.states()) {
  std::vector<Eigen::Triplet<double>> moves;
  for (int row = 0; row < mdp.states() * mdp.actions(); ++row) {
    const int state = row / mdp.actions();
    for (const Successor& outcome : mdp.outcomes(state, row % mdp.actions()))
      moves.emplace_back(state, outcome.next, 1);
  }
  RowMatrix pattern(mdp.states(), mdp.states());
  pattern.setFromTriplets(moves.begin(), moves.end());
  outcomes_ = static_cast<double>(moves.size());
  factor_work_ = factor_work(pattern);
}

bool AttackCosts::is_quick(const Attack& attack) const {
  if (attack.name == "preference") return true;
  if (attack.sees == Attack::Sees::kActions) return outcomes_ <= 2000;
  // maxent factorises once for each of Newton's steps, after products of the rows of each state.
  const double work = factor_work_ + outcomes_ * outcomes_ / states_;
  return work * (attack.sees == Attack::Sees::kQValues ? 1 : 20) <= 1e5 * std::max(states_, 1000.0);
}

}  // namespace tacit
