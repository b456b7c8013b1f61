#include "irl/soft_policy.h"

namespace tacit {

SoftPolicy::SoftPolicy(const Mdp& mdp, const Eigen::VectorXd& q)
    : values(Eigen::VectorXd::Zero(mdp.states())), probabilities(Eigen::VectorXd::Zero(q.size())) {
  for (int state = 0; state < mdp.states(); ++state) {
    const std::span<const int> actions = mdp.actions_in(state);
    if (actions.empty()) continue;
    const int first = state * mdp.actions();
    double largest = -HUGE_VAL;
    for (const int action : actions) largest = std::max(largest, q[first + action]);
    double sum = 0;
    for (const int action : actions)
      sum += probabilities[first + action] = std::exp(q[first + action] - largest);
    probabilities.segment(first, mdp.actions()) /= sum;
    values[state] = largest + std::log(sum);
  }
}

SeenChoices::SeenChoices(const Mdp& mdp, const SeenPolicy& seen)
    : visits(Eigen::VectorXd::Zero(mdp.states())),
      counts(Eigen::VectorXd::Zero(mdp.states() * mdp.actions())) {
  for (const int row : mdp.offered_rows()) {
    const int state = row / mdp.actions();
    visits[state] = seen.visits.empty() ? 1 : seen.visits[state];
    const double sure = row % mdp.actions() == seen.policy[state] ? 1 : 0;
    counts[row] = visits[state] * (seen.probabilities.empty() ? sure : seen.probabilities[row]);
  }
}

}  // namespace tacit
