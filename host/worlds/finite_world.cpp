#include "host/worlds/finite_world.h"

#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "envs/finite/reach.h"
#include "host/base/limits.h"
#include "host/base/map_with_progress.h"
#include "host/base/text.h"
#include "irl/baseline.h"

namespace tacit {
namespace {

InputError unbounded(const WorldSource& source, int state, const std::string& cause) {
  return {
      source.name(),
      fmt::format(
          "with a discount of 1 there is no finite optimum: state {} {}; give a discount below 1",
          quote(source.names().states[state]), cause)};
}

Mdp checked_mdp(const WorldSource& source, const WorldRules& rules) {
  Mdp mdp = source.mdp(rules);
  for (const Successor& outcome : mdp.all_outcomes()) {
    if (std::abs(outcome.reward) > kMaxReward)
      throw InputError(source.name(), "with these weights, a reward is over 1e9 in size");
  }
  if (rules.discount < 1) return mdp;
  const std::vector<double> written = source.as_written(rules).expected_rewards();
  for (int row = 0; row < std::ssize(written); ++row) {
    const int state = row / mdp.actions();
    if (!mdp.is_terminal(state)) continue;
    if (written[row] != 0)
      throw unbounded(source, state,
                      fmt::format("is never left, and pays {:g} at each step", written[row]));
    if (mdp.start()[state] > 0) {
      throw InputError(
          source.name(),
          fmt::format("the start {} is never left, so with a discount of 1 it is an ending",
                      quote(source.names().states[state])));
    }
  }
  return mdp;
}

RewardParts parts_of(const WorldSource& source) {
  if (source.parts().empty()) return {};
  const Mdp& mdp = source.file->mdp;
  RewardParts parts{mdp.expected_rewards()};
  for (const std::vector<double>& part : source.file->parts)
    parts.tables.push_back(mdp.with_outcome_rewards(part).expected_rewards());
  return parts;
}

}  // namespace

FiniteWorld::FiniteWorld(const WorldSource& source, const WorldRules& rules)
    : source(source),
      names(source.names()),
      mdp(checked_mdp(source, rules)),
      space{mdp, source.form()},
      rewards(source.rewards(mdp, rules)),
      weights(source.weights(rules)),
      parts(parts_of(source)) {
  if (optimum.unbounded_state >= 0)
    throw unbounded(source, optimum.unbounded_state, "leads into a loop that gains without end");
}

FiniteWorld::FiniteWorld(const FiniteWorld& original, const std::vector<double>& rewards)
    : source(original.source),
      names(original.names),
      mdp(original.space.paying(rewards)),
      space{mdp, original.space.form},
      rewards(rewards) {}

std::vector<std::string> FiniteWorld::warnings() const {
  const std::string opening = "Warning: in " + source.name() + ", ";
  const bool has_goal = source.map && source.map->tiles.find('G') != std::string::npos;
  const StateSet reached = reached_from(mdp, start_states(mdp));
  int endings = 0;
  int reached_endings = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    if (has_goal ? source.map->tiles[state] != 'G' : !mdp.is_terminal(state)) continue;
    ++endings;
    reached_endings += reached[state] ? 1 : 0;
  }
  std::vector<std::string> all;
  if (source.file) all = source.file->warnings;
  if (endings > 0 && reached_endings == 0) {
    all.push_back(opening + "the start cannot reach " + (has_goal ? "the goal" : "any ending") +
                  ", whatever the agent does.");
  }
  if (optimal_return - random_return <= 1e-6 * std::abs(optimal_return)) {
    all.push_back(opening +
                  "random play is as good as the optimum, so a return says nothing of a policy.");
  }
  return all;
}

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
  const double achieved = expected_return(mdp, sure_probabilities(mdp, policy));
  int optimal = 0;
  for (const int state : packed.live_states) {
    const double best = action_value(mdp, optimum.values, state, optimum.policy[state]);
    if (action_value(mdp, optimum.values, state, policy[state]) >= best - tolerance) ++optimal;
  }
  return {achieved, normalized(achieved), 1.0 * optimal / packed.sizes.live_states};
}

double FiniteWorld::return_of(const SeenPolicy& seen) const {
  return expected_return(
      mdp, seen.probabilities.empty() ? sure_probabilities(mdp, seen.policy) : seen.probabilities);
}

double FiniteWorld::normalized(double achieved) const {
  const double range = optimal_return - random_return;
  return range > 1e-9 * std::abs(optimal_return) ? (achieved - random_return) / range : kUndefined;
}

double FiniteWorld::reward_gain() const {
  if (space.form == RewardForm::kPerAction) return 1;
  return *gain_.get(0, [&] { return rows.spectral_norm(mdp.states()); });
}

const CentredRewards* FiniteWorld::centred() const {
  const std::optional<CentredRewards>& found =
      *centred_.get(0, [&] { return centred_rewards(mdp); });
  return found ? &*found : nullptr;
}

std::shared_ptr<const Recovery> FiniteWorld::recover(const Attack& attack,
                                                     const AttackOptions& options,
                                                     SeenPolicy seen) const {
  if (attack.sees != Attack::Sees::kQValues) seen.q_values.clear();
  for (int state = 0; state < mdp.states(); ++state) {
    if (mdp.is_terminal(state)) seen.policy[state] = 0;
  }
  return recoveries_.get({attack.name, options, seen},
                         [&] { return attack.run(mdp, seen, options); });
}

std::vector<Distances> FiniteWorld::null_scores(Null null, const Attack& attack,
                                                const AttackOptions& options,
                                                const std::vector<double>& visits, int count,
                                                const Context& context) const {
  const auto score = null == Null::kShuffledReward ? shuffled_distances : random_policy_distances;
  const char* task = null == Null::kShuffledReward ? "shuffled rewards" : "random policies";
  return map_with_progress(context, task, count, [&](int draw) {
    const auto compute = [&] {
      return score({space, rewards, attack, options, visits, key}, draw);
    };
    return visits.empty() ? *scores_.get({null, attack.name, options, draw}, compute) : compute();
  });
}

}  // namespace tacit
