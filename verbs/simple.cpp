#include "tacit/simple.h"

#include <algorithm>

#include "tacit/attack.h"
#include "tacit/train.h"
#include "verbs/backend.h"
#include "verbs/values.h"

namespace tacit {
namespace {

World world_of(const Problem& problem) {
  if (problem.map.empty() == problem.mdp.empty())
    throw InputError("Problem", "give either map or mdp");
  const Overrides settings = parse_overrides(problem.settings);
  return problem.map.empty() ? World::from_mdp(problem.mdp, settings)
                             : World::from_map(problem.map, settings);
}

}  // namespace

TrainedPolicy train_policy(const Problem& problem, const std::string& method, double epsilon,
                           std::optional<std::int64_t> seed) {
  const TrainResult result = train({world_of(problem), method, epsilon, seed},
                                   {.backend = backend_named(problem.backend, "Problem")});
  if (result.diverged) throw std::runtime_error("training diverged; try a lower learning rate");
  return {result.policy, result.q_values,    result.expected_return, result.normalized_return,
          result.sigma,  result.privacy_unit};
}

AttackReport attack_policy(const Problem& problem, const std::vector<int>& actions,
                           const std::string& attack) {
  // A Problem takes any number below 1 for every core, and a Context only 0.
  const AttackResult result = tacit::attack({world_of(problem), Actions{actions}, attack},
                                            {.threads = std::max(problem.threads, 0)});
  return {result.reward,  result.degenerate, result.leak.correlation, result.chance.correlation,
          result.p_value, result.leak.starc};
}

}  // namespace tacit
