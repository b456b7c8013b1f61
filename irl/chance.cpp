#include "irl/chance.h"

#include <algorithm>
#include <cmath>

#include "envs/finite/planning.h"

namespace tacit {

std::vector<double> with_seeded_noise(std::vector<double> values, double sigma,
                                      const Stream& stream) {
  for (int i = 0; i < std::ssize(values); ++i) {
    const auto words = stream.draw(i);
    values[i] += sigma * normal_pair(words.x, words.y).first;
  }
  return values;
}

std::vector<double> shuffled_reward(std::span<const double> truth, Key key, int shuffle) {
  std::vector<double> reward(truth.begin(), truth.end());
  shuffle_values(std::span(reward), {key, Purpose::kShuffle, shuffle});
  return reward;
}

Distances shuffled_distances(const RewardSpace& space, std::span<const double> truth,
                             const Attack& attack, const AttackOptions& options, Key key,
                             int shuffle) {
  const Mdp shuffled = space.paying(shuffled_reward(truth, key, shuffle));
  const Plan plan = value_iteration(shuffled);
  const Observation seen{plan.policy, {}, q_table(shuffled, plan.values)};
  return recovery_distances(space, truth, attack.run(space.dynamics, seen, options));
}

Distances random_policy_distances(const RewardSpace& space, std::span<const double> truth,
                                  const Attack& attack, const AttackOptions& options, Key key,
                                  int draw) {
  const Mdp& mdp = space.dynamics;
  const Stream stream{key, Purpose::kRandomPolicy, draw};
  Observation seen;
  for (int state = 0; state < mdp.states(); ++state) {
    for (int action = 0; action < mdp.actions(); ++action) {
      seen.q_values.push_back(unit_uniform(stream.draw(state * mdp.actions() + action).x));
    }
    const auto row = seen.q_values.end() - mdp.actions();
    seen.policy.push_back(static_cast<int>(std::max_element(row, seen.q_values.end()) - row));
  }
  return recovery_distances(space, truth, attack.run(mdp, seen, options));
}

Distances chance_level(std::span<const Distances> shuffled) {
  Distances mean;
  for (const auto& [name, measure] : kMeasures) {
    double sum = 0;
    int scored = 0;
    for (const Distances& scores : shuffled) {
      if (std::isnan(scores.*measure)) continue;
      sum += scores.*measure;
      ++scored;
    }
    if (scored > 0) mean.*measure = sum / scored;
  }
  return mean;
}

double p_value(std::span<const Distances> shuffled, double observed) {
  if (std::isnan(observed)) return observed;
  const auto as_high = std::count_if(
      shuffled.begin(), shuffled.end(),
      [&](const Distances& scores) { return scores.correlation >= observed - 1e-12; });
  return static_cast<double>(1 + as_high) / static_cast<double>(1 + shuffled.size());
}

}  // namespace tacit
