#include "host/reward/world.h"

#include <cmath>

#include "core/key.h"
#include "host/schedule/progress.h"
#include "host/schedule/scheduler.h"
#include "irl/chance.h"
#include "irl/distances.h"

namespace tacit {
namespace {

Key hash_contents(const Mdp& mdp) {
  KeyHasher hasher;
  for (int state = 0; state < mdp.states(); ++state) {
    hasher.add_real(mdp.start()[state]);
    for (int action = 0; action < mdp.actions(); ++action) {
      hasher.add_integer(mdp.outcomes(state, action).size());
      for (const Outcome& outcome : mdp.outcomes(state, action)) {
        hasher.add_integer(outcome.next).add_real(outcome.probability).add_real(outcome.reward);
      }
    }
  }
  return hasher.key();
}

}  // namespace

LakeRules lake_rules(const Settings& settings) {
  LakeRules rules{settings.real("lake.wind"), settings.real("discount"),
                  settings.is("lake.holes", "restart")};
  for (std::size_t tile = 0; tile < kTiles.size(); ++tile) {
    rules.tile_rewards.at(tile) = settings.real(std::string("lake.rewards.") + kTiles[tile]);
  }
  return rules;
}

World::World(const LakeMap& map, const LakeRules& rules)
    : map(map),
      rewards(state_rewards(map, rules)),
      mdp(make_lake(map, rules)),
      packed(mdp),
      key(hash_contents(mdp)),
      optimum(value_iteration(mdp)),
      optimal_return(start_value(mdp, optimum.values)),
      random_return(start_value(mdp, evaluate_uniform_policy(mdp))) {}

Json World::utility(const Policy& policy, double tolerance) const {
  const double achieved = start_value(mdp, evaluate_policy(mdp, policy));
  const double range = optimal_return - random_return;
  const bool actions_matter = range > 1e-9 * std::abs(optimal_return);
  int optimal = 0;
  for (const int state : packed.live_states) {
    const double best = action_value(mdp, optimum.values, state, optimum.policy[state]);
    if (action_value(mdp, optimum.values, state, policy[state]) >= best - tolerance) ++optimal;
  }
  return {{"return", json_number(achieved)},
          {"normalized_return",
           actions_matter ? json_number((achieved - random_return) / range) : Json()},
          {"optimal_actions", 1.0 * optimal / packed.sizes.live_states}};
}

std::vector<double> World::shuffled_scores(const Attack& attack, const AttackOptions& options,
                                           int shuffles, int threads) const {
  std::vector<double> scores(shuffles);
  run_parallel(shuffles, threads, [&](std::size_t index) {
    throw_if_interrupted();
    const int shuffle = static_cast<int>(index);
    scores[index] = *scores_.get({attack.name, options, shuffle}, [&] {
      return shuffled_correlation(mdp, rewards, attack, options, key, shuffle);
    });
  });
  return scores;
}

Json leak_cells(const World& world, const Recovery& recovery) {
  const double undefined = std::nan("");
  const Distances distances =
      recovery.usable() ? reward_distances(world.mdp, world.rewards, recovery.reward)
                        : Distances{undefined, undefined, undefined, 0, undefined, undefined};
  return {{"degenerate", recovery.failed() ? Json() : Json(recovery.degenerate())},
          {"l1", json_number(distances.l1)},
          {"l2", json_number(distances.l2)},
          {"linf", json_number(distances.linf)},
          {"sign_changes", recovery.usable() ? Json(distances.sign_changes) : Json()},
          {"correlation", json_number(distances.correlation)},
          {"starc", json_number(distances.starc)}};
}

}  // namespace tacit
