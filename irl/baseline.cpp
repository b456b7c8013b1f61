#include "irl/baseline.h"

#include <algorithm>
#include <cmath>

#include "envs/finite/planning.h"
#include "irl/rank_test.h"

namespace tacit {
namespace {

Distances attacked(const AttackSetup& setup, SeenPolicy seen) {
  const Mdp& mdp = setup.space.dynamics;
  if (!setup.visits.empty()) {
    seen = {seen.policy, sure_probabilities(mdp, seen.policy), {}, {}, setup.visits};
    const std::vector<double> uniform = uniform_probabilities(mdp);
    for (const int row : mdp.offered_rows()) {
      if (setup.visits[row / mdp.actions()] == 0) seen.probabilities[row] = uniform[row];
    }
  }
  return recovery_distances(setup.space, setup.truth, setup.attack.run(mdp, seen, setup.options));
}

}  // namespace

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

Distances shuffled_distances(const AttackSetup& setup, int shuffle) {
  const Mdp shuffled = setup.space.paying(shuffled_reward(setup.truth, setup.key, shuffle));
  const Plan plan = value_iteration(shuffled);
  return attacked(setup, {plan.policy, {}, q_table(shuffled, plan.values)});
}

Distances random_policy_distances(const AttackSetup& setup, int draw) {
  const Mdp& mdp = setup.space.dynamics;
  const Stream stream{setup.key, Purpose::kRandomPolicy, draw};
  SeenPolicy seen;
  for (int row = 0; row < mdp.states() * mdp.actions(); ++row)
    seen.q_values.push_back(unit_uniform(stream.draw(row).x));
  seen.q_values = with_gaps_barred(mdp, std::move(seen.q_values));
  seen.policy = best_actions(seen.q_values, mdp.actions());
  return attacked(setup, std::move(seen));
}

Distances baseline_of(std::span<const Distances> shuffled) {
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

double correlation_p_value(std::span<const Distances> draws, double observed) {
  ScoreTable table = {{observed}};
  for (const Distances& draw : draws) table.push_back({std::fmax(draw.correlation, -HUGE_VAL)});
  return rank_truth(table).p_value;
}

}  // namespace tacit
