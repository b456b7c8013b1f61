#include "host/audit/reward_pairs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacit {
namespace {

using Direction = std::vector<double>;

// An action that is not the optimal policy's, and how much worse it is.
struct Rival {
  int state, action;
  double gap;
  Direction shift;  // Where it leads, less where the optimal action does.
};

double dot(const Direction& a, const Direction& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<Rival> nearest_rivals(const FiniteWorld& world, std::size_t count) {
  const Mdp& mdp = world.mdp;
  const Plan& optimum = world.optimum;
  std::vector<Rival> all;
  for (const int state : world.packed.live_states) {
    for (int action = 0; action < mdp.actions(); ++action) {
      if (action == optimum.policy[state]) continue;
      const double gap = optimum.values[state] - action_value(mdp, optimum.values, state, action);
      all.push_back({state, action, std::max(gap, 0.0), {}});
    }
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Rival& a, const Rival& b) { return a.gap < b.gap; });
  std::vector<Rival> rivals;
  for (Rival& rival : all) {
    if (rivals.size() == count) break;
    Direction shift(mdp.states(), 0.0);
    for (const Successor& outcome : mdp.outcomes(rival.state, rival.action)) {
      shift[outcome.next] += outcome.probability;
    }
    for (const Successor& outcome : mdp.outcomes(rival.state, optimum.policy[rival.state])) {
      shift[outcome.next] -= outcome.probability;
    }
    // No reward per state can tell two actions apart that do the same.
    if (world.space.form == RewardForm::kPerState && dot(shift, shift) < 1e-18) continue;
    rival.shift = std::move(shift);
    rivals.push_back(std::move(rival));
  }
  return rivals;
}

// How the reward moves the rival's value against the optimal action's: through the first step
// alone, and through all steps.
std::pair<Direction, Direction> slopes(const FiniteWorld& world, const Rival& rival,
                                       const Direction& visits) {
  if (world.space.form == RewardForm::kPerState) return {rival.shift, visits};
  const int actions = world.mdp.actions();
  const Policy& policy = world.optimum.policy;
  Direction first(visits.size() * actions, 0.0);
  first[rival.state * actions + rival.action] = 1;
  first[rival.state * actions + policy[rival.state]] = -1;
  Direction all = first;
  for (int state = 0; state < world.mdp.states(); ++state) {
    all[state * actions + policy[state]] += world.mdp.discount() * visits[state];
  }
  return {world.space.from_table(first), world.space.from_table(all)};
}

// Over the states, how much each reward's optimal action would lose under the other reward.
double disagreement(const FiniteWorld& world, const RewardPair& pair) {
  const Mdp first = world.space.paying(pair.first);
  const Mdp second = world.space.paying(pair.second);
  const Plan a = value_iteration(first);
  const Plan b = value_iteration(second);
  double total = 0;
  for (const int state : world.packed.live_states) {
    const double loss =
        std::min(a.values[state] - action_value(first, a.values, state, b.policy[state]),
                 b.values[state] - action_value(second, b.values, state, a.policy[state]));
    total += std::log1p(std::max(loss, 0.0));
  }
  return total;
}

}  // namespace

std::vector<RewardPair> find_reward_pairs(const FiniteWorld& world, double distance,
                                          std::size_t count, const StopToken& stop) {
  // Each rival costs four exact solutions, so a large world gets fewer.
  const std::vector<Rival> rivals =
      nearest_rivals(world, std::clamp<std::size_t>(50'000 / world.mdp.states(), 2, 96));
  std::vector<Direction> shifts;
  shifts.reserve(rivals.size());
  for (const Rival& rival : rivals) shifts.push_back(rival.shift);
  const std::vector<Direction> visits = discounted_visits(world.mdp, world.optimum.policy, shifts);

  struct Candidate {
    RewardPair pair;
    Direction direction;
    double promise;
  };
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    stop.throw_if_requested();
    const auto [first_step, slope] = slopes(world, rivals[i], visits[i]);
    for (Direction direction : {first_step, slope}) {
      const double length = std::sqrt(dot(direction, direction));
      if (!(dot(direction, slope) > 1e-9 * length)) continue;
      for (double& value : direction) value /= length;
      RewardPair pair{world.rewards, world.rewards, rivals[i].state,
                      rivals[i].gap / dot(direction, slope), distance};
      for (std::size_t k = 0; k < direction.size(); ++k) {
        pair.first[k] += (pair.offset - distance / 2) * direction[k];
        pair.second[k] += (pair.offset + distance / 2) * direction[k];
      }
      const double promise =
          distance > 0 ? disagreement(world, pair) / (1 + pair.offset / distance) : 0;
      candidates.push_back({std::move(pair), std::move(direction), promise});
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.promise > b.promise; });

  std::vector<RewardPair> pairs;
  std::vector<const Direction*> taken;
  for (Candidate& candidate : candidates) {
    const bool is_new = std::none_of(taken.begin(), taken.end(), [&](const Direction* other) {
      return std::abs(dot(*other, candidate.direction)) > 0.95;
    });
    if (!is_new || pairs.size() == count) continue;
    taken.push_back(&candidate.direction);
    pairs.push_back(std::move(candidate.pair));
  }
  return pairs;
}

}  // namespace tacit
