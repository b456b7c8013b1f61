#include "envs/finite/centred_rewards.h"

#include <cmath>

#include "envs/finite/planning.h"

namespace tacit {

std::optional<CentredRewards> centred_rewards(const Mdp& mdp) {
  const std::span outcomes = mdp.all_outcomes();
  const auto rows = static_cast<double>(mdp.offered_rows().size());
  double mean = 0;
  for (const Successor& outcome : outcomes) mean += outcome.probability * outcome.reward / rows;
  std::vector<double> rest;
  double variance = 0;
  for (const Successor& outcome : outcomes)
    variance += outcome.probability * std::pow(rest.emplace_back(outcome.reward - mean), 2) / rows;
  if (variance <= std::pow(kSameReward * mean, 2) || mean * mean <= 9 * variance)
    return std::nullopt;

  const Mdp constant = mdp.with_outcome_rewards(std::vector(outcomes.size(), mean));
  const Plan plan = value_iteration(constant);
  if (plan.unbounded_state >= 0) return std::nullopt;
  for (const int row : mdp.offered_rows()) {
    const int state = row / mdp.actions();
    const double loss =
        plan.values[state] - action_value(constant, plan.values, state, row % mdp.actions());
    if (!(std::abs(loss) <= 1e-3 * std::sqrt(variance))) return std::nullopt;
  }
  return CentredRewards{PackedMdp(mdp.with_outcome_rewards(rest)), plan.values};
}

}  // namespace tacit
