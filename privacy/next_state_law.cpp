#include "privacy/next_state_law.h"

#include <algorithm>
#include <cmath>

#include "envs/finite/planning.h"
#include "envs/finite/reach.h"
#include "envs/finite/sparse_sum.h"

namespace tacit {

NextStateLaw next_state_law(const Mdp& mdp, const std::vector<double>& probabilities) {
  NextStateLaw law(mdp.states());
  SparseSum sum(mdp.states());
  for (int state = 0; state < mdp.states(); ++state) {
    for (const int action : mdp.actions_in(state)) {
      for (const Successor& outcome : mdp.outcomes(state, action))
        sum.add(outcome.next, probabilities[state * mdp.actions() + action] * outcome.probability);
    }
    sum.drain([&](int next, double probability) {
      if (probability > 0) law[state].push_back({next, probability});
    });
  }
  return law;
}

double probability_of_next(const std::vector<NextState>& row, int state) {
  const auto found = std::partition_point(
      row.begin(), row.end(), [&](const NextState& next) { return next.state < state; });
  return found != row.end() && found->state == state ? found->probability : 0;
}

double trajectory_kl(const Mdp& mdp, const std::vector<double>& probabilities,
                     const NextStateLaw& reference) {
  const NextStateLaw own = next_state_law(mdp, probabilities);
  const StateSet reached = reached_from(mdp, start_states(mdp), probabilities);
  std::vector<double> table(probabilities.size());
  for (int state = 0; state < mdp.states(); ++state) {
    if (!reached[state]) continue;
    double divergence = 0;
    for (const auto& [next, probability] : own[state])
      divergence +=
          probability * std::log(probability / probability_of_next(reference[state], next));
    if (std::isinf(divergence)) return HUGE_VAL;
    // Less than this is rounding, which an endless loop would add up.
    std::fill_n(&table[state * mdp.actions()], mdp.actions(), divergence > 1e-15 ? divergence : 0);
  }
  return std::max(expected_return(mdp.with_action_rewards(table), probabilities), 0.0);
}

}  // namespace tacit
