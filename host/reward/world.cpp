#include "host/reward/world.h"

#include <cmath>

#include "core/key.h"
#include "host/base/parallel.h"
#include "irl/chance.h"

namespace tacit {
namespace {

Names lake_names(const LakeMap& map) {
  Names names{{}, {"0", "1", "2", "3"}, {kLakeActions.begin(), kLakeActions.end()}};
  for (std::size_t state = 0; state < map.tiles.size(); ++state) {
    names.states.push_back(std::to_string(state));
  }
  return names;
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

std::string WorldSource::size() const {
  return map ? map->size() : std::to_string(file->names.states.size()) + " states";
}

Names WorldSource::names() const { return map ? lake_names(*map) : file->names; }

Mdp WorldSource::mdp(const LakeRules& rules) const {
  return map ? make_lake(*map, rules) : file->mdp.with_discount(rules.discount);
}

std::vector<double> WorldSource::rewards(const LakeRules& rules) const {
  if (map) return state_rewards(*map, rules);
  return RewardSpace{file->mdp, form()}.from_table(file->mdp.expected_rewards());
}

FiniteWorld::FiniteWorld(const WorldSource& source, const LakeRules& rules)
    : source(source),
      names(source.names()),
      mdp(source.mdp(rules)),
      space{mdp, source.form()},
      rewards(source.rewards(rules)) {}

FiniteWorld::FiniteWorld(const FiniteWorld& original, const std::vector<double>& rewards)
    : source(original.source),
      names(original.names),
      mdp(original.space.paying(rewards)),
      space{mdp, original.space.form},
      rewards(rewards) {}

Key FiniteWorld::hash_contents(const Mdp& mdp) {
  KeyHasher hasher;
  for (int state = 0; state < mdp.states(); ++state) {
    hasher.add_real(mdp.start()[state]);
    for (int action = 0; action < mdp.actions(); ++action) {
      hasher.add_integer(mdp.outcomes(state, action).size());
      for (const Successor& outcome : mdp.outcomes(state, action)) {
        hasher.add_integer(outcome.next).add_real(outcome.probability).add_real(outcome.reward);
      }
    }
  }
  return hasher.key();
}

Utility FiniteWorld::utility(const Policy& policy, double tolerance) const {
  const double achieved = start_value(mdp, evaluate_policy(mdp, policy));
  int optimal = 0;
  for (const int state : packed.live_states) {
    const double best = action_value(mdp, optimum.values, state, optimum.policy[state]);
    if (action_value(mdp, optimum.values, state, policy[state]) >= best - tolerance) ++optimal;
  }
  return {achieved, normalized(achieved), 1.0 * optimal / packed.sizes.live_states};
}

double FiniteWorld::return_of(const Observation& seen) const {
  return start_value(mdp, seen.probabilities.empty()
                              ? evaluate_policy(mdp, seen.policy)
                              : evaluate_mixed_policy(mdp, seen.probabilities));
}

double FiniteWorld::normalized(double achieved) const {
  const double range = optimal_return - random_return;
  return range > 1e-9 * std::abs(optimal_return) ? (achieved - random_return) / range : kUndefined;
}

double FiniteWorld::reward_gain() const {
  if (space.form == RewardForm::kPerAction) return 1;
  return *gain_.get(0, [&] { return rows.spectral_norm(mdp.states()); });
}

std::shared_ptr<const Recovery> FiniteWorld::recover(const Attack& attack,
                                                     const AttackOptions& options,
                                                     Observation seen) const {
  if (attack.sees != Attack::Sees::kQValues) seen.q_values.clear();
  for (int state = 0; state < mdp.states(); ++state) {
    if (mdp.is_terminal(state)) seen.policy[state] = 0;
  }
  return recoveries_.get({attack.name, options, seen},
                         [&] { return attack.run(mdp, seen, options); });
}

std::vector<Distances> FiniteWorld::null_scores(Null null, const Attack& attack,
                                                const AttackOptions& options, int count,
                                                const Context& context) const {
  const auto score = null == Null::kShuffledReward ? shuffled_distances : random_policy_distances;
  std::vector<Distances> scores(count);
  run_parallel(count, thread_count(context), [&](std::size_t index) {
    context.stop.throw_if_requested();
    const int draw = static_cast<int>(index);
    scores[index] = *scores_.get({null, attack.name, options, draw},
                                 [&] { return score(space, rewards, attack, options, key, draw); });
  });
  return scores;
}

}  // namespace tacit
