#include "irl/blind_policies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "irl/chance.h"
#include "irl/distances.h"
#include "irl/preference.h"

namespace tacit {
namespace {

// Three horizons, over which the discount falls to 5%. A large world gets fewer, and its blind
// policies are then more short-sighted than a planner's.
int sweeps_for(const Mdp& mdp, const MdpRows& rows) {
  const double affordable = std::max(40.0, 4e6 / static_cast<double>(rows.next.size()));
  return static_cast<int>(std::min({3 / (1 - mdp.discount()), affordable, 1000.0}));
}

// Each row runs from 0 at its worst action to 1 at its best, less its mean.
std::vector<double> graded_rows(std::vector<double> table, int actions) {
  double largest = 0;
  for (const double value : table) largest = std::max(largest, std::abs(value));
  for (auto row = table.begin(); row != table.end(); row += actions) {
    const auto [least, most] = std::minmax_element(row, row + actions);
    const double spread = *most - *least;
    const double mean = std::accumulate(row, row + actions, 0.0) / actions;
    for (double& value : std::span(row, actions))
      value = spread > 1e-9 * largest ? (value - mean) / spread : 0;
  }
  return table;
}

// 0 for uniform play, and 1 if it takes no action that is worse than the best.
double share_of_best_actions(const std::vector<double>& chances, const std::vector<double>& grades,
                             int actions) {
  double worse = 0;
  double taken = 0;
  for (std::size_t first = 0; first < chances.size(); first += actions) {
    const double best = *std::max_element(&grades[first], &grades[first] + actions);
    for (std::size_t i = first; i < first + actions; ++i) {
      if (grades[i] >= best - 1e-6) continue;
      worse += 1;
      taken += chances[i];
    }
  }
  return worse > 0 ? 1 - taken * actions / worse : 0;
}

}  // namespace

BlindPolicies::BlindPolicies(const Mdp& mdp, const Plan& optimum, const Decoys& decoys,
                             const Observation& seen)
    : mdp_(mdp),
      decoys_(decoys),
      seen_(seen),
      rows_(mdp),
      sweeps_(sweeps_for(mdp, rows_)),
      chances_(action_chances(mdp, seen)) {
  for (const int state : decoys.order().states) {
    if (!mdp.is_terminal(state) && seen.shows(state)) shown_.push_back(state);
  }
  if (!seen.q_values.empty()) implied_ = implied_rewards(mdp, seen);
  const std::vector<double> uniform = evaluate_uniform_policy(mdp);
  against_random_ = graded_rows(shown_part(q_table(mdp, uniform)), mdp.actions());
  against_optimum_ = graded_rows(shown_part(q_table(mdp, optimum.values)), mdp.actions());
  const auto gain = [&](const std::vector<double>& values) {
    return start_value(mdp, values) - start_value(mdp, uniform);
  };
  optimality_ =
      std::fmin(share_of_best_actions(shown_part(chances_), against_optimum_, mdp.actions()),
                gain(evaluate_mixed_policy(mdp, chances_)) / gain(optimum.values));
}

std::vector<double> BlindPolicies::own_scores() const { return scores(chances_, implied_); }

double BlindPolicies::work() const {
  return sweeps_ * static_cast<double>(rows_.next.size() + rows_.rewards.size());
}

std::vector<double> BlindPolicies::blind_scores(Blindness blindness, int draw) const {
  const Stream stream{decoys_.key(), Purpose::kRandomPolicy, draw};
  if (blindness == Blindness::kPlannedOnNoise) {
    const std::vector<double> table =
        decoys_.table(with_seeded_noise(std::vector<double>(decoys_.entries().size()), 1, stream));
    return scores(planned_chances(table), {implied_.rows, implied_.select(table)});
  }
  std::vector<int> sources = shown_;
  shuffle_values(std::span(sources), stream);
  const auto dealt = [&](const std::vector<double>& table) {
    std::vector<double> moved = table;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      std::copy_n(&table[sources[i] * mdp_.actions()], mdp_.actions(),
                  &moved[shown_[i] * mdp_.actions()]);
    }
    return moved;
  };
  if (seen_.q_values.empty()) return scores(dealt(chances_), {});
  return scores(dealt(chances_),
                implied_rewards(mdp_, {{}, {}, dealt(seen_.q_values), seen_.missing}));
}

BlindPolicies::Table BlindPolicies::shown_part(const std::vector<double>& table) const {
  Table part;
  for (const int state : shown_) {
    for (const int action : decoys_.order().actions)
      part.push_back(table[state * mdp_.actions() + action]);
  }
  return part;
}

// As correlations, so that a policy which prefers an action only slightly still counts in full.
std::vector<double> BlindPolicies::scores(const std::vector<double>& chances,
                                          const ImpliedRewards& implied) const {
  const Table shown = shown_part(chances);
  std::vector<double> all = {correlation_or_zero(shown, against_random_),
                             correlation_or_zero(shown, against_optimum_)};
  if (!seen_.q_values.empty())
    all.push_back(correlation_or_zero(implied.values, implied.select(rows_.rewards)));
  return all;
}

std::vector<double> BlindPolicies::planned_chances(const std::vector<double>& rewards) const {
  const WorldOrder& order = decoys_.order();
  std::vector<double> values(mdp_.states());
  std::vector<double> backed_up(mdp_.states());
  std::vector<int> best_rows(mdp_.states());
  for (int sweep = 0; sweep < sweeps_; ++sweep) {
    for (const int state : order.states) {
      double best = -HUGE_VAL;
      for (const int action : order.actions) {
        const int row = state * mdp_.actions() + action;
        double later = 0;
        for (int i = rows_.row_starts[row]; i < rows_.row_starts[row + 1]; ++i)
          later += rows_.probabilities[i] * values[rows_.next[i]];
        if (const double value = rewards[row] + mdp_.discount() * later; value > best) {
          best = value;
          best_rows[state] = row;
        }
      }
      backed_up[state] = best;
    }
    values.swap(backed_up);
  }
  std::vector<double> chances(rewards.size());
  for (const int row : best_rows) chances[row] = 1;
  return chances;
}

}  // namespace tacit
