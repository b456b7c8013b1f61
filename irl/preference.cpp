#include "irl/preference.h"

#include <algorithm>

#include "envs/finite/planning.h"

namespace tacit {

std::vector<double> action_probabilities(const Mdp& mdp, const SeenPolicy& seen) {
  if (!seen.probabilities.empty() && seen.q_values.empty()) return seen.probabilities;
  if (seen.q_values.empty()) return sure_probabilities(mdp, seen.policy);
  std::vector<double> probabilities(static_cast<std::size_t>(mdp.states()) * mdp.actions());
  for (int state = 0; state < mdp.states(); ++state) {
    const int first = state * mdp.actions();
    const auto q = std::span(seen.q_values).subspan(first, mdp.actions());
    const double best = *std::max_element(q.begin(), q.end());
    const auto ties = static_cast<double>(std::count(q.begin(), q.end(), best));
    for (int action = 0; action < mdp.actions(); ++action)
      probabilities[first + action] = q[action] == best ? 1 / ties : 0;
  }
  return probabilities;
}

Recovery attack_preference(const Mdp& mdp, const SeenPolicy& seen,
                           const AttackOptions& /*options*/) {
  Recovery recovery{std::vector<double>(mdp.states()), 0, {}, action_probabilities(mdp, seen)};
  const std::vector<double> uniform = uniform_probabilities(mdp);
  for (int row = 0; row < mdp.states() * mdp.actions(); ++row) {
    const int state = row / mdp.actions();
    double& excess = recovery.action_rewards[row];
    excess = mdp.is_terminal(state) ? 0 : excess - uniform[row];
    for (const Successor& outcome : mdp.outcomes(row))
      recovery.reward[outcome.next] += excess * outcome.probability;
  }
  return recovery;
}

}  // namespace tacit
