#include "irl/blind_policies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "irl/baseline.h"
#include "irl/distances.h"
#include "irl/preference.h"

namespace tacit {
namespace {

// Three horizons, over which the discount falls to 5%. A large world gets fewer, and its blind
// policies are then more short-sighted than a planner's.
int sweeps_for(const Mdp& mdp, const MdpRows& rows) {
  const double affordable = std::max(40.0, 4e6 / static_cast<double>(rows.next.size()));
  return static_cast<int>(std::min({3 / (1 - mdp.damped_discount()), affordable, 1000.0}));
}

// An action that a state lacks gets the value of its worst.
std::vector<double> with_gaps_filled(std::vector<double> q_values, int actions) {
  for (auto row = q_values.begin(); row != q_values.end(); row += actions) {
    double worst = HUGE_VAL;
    for (const double value : std::span(row, actions)) {
      if (value > -HUGE_VAL) worst = std::min(worst, value);
    }
    std::replace(row, row + actions, -HUGE_VAL, worst);
  }
  return q_values;
}

// Scales each state's values to a spread of 1 about a mean of 0. `bounds` says where each state's
// actions begin and end, here and in the next function.
std::vector<double> graded_rows(std::vector<double> table, const std::vector<int>& bounds) {
  double largest = 0;
  for (const double value : table) largest = std::max(largest, std::abs(value));
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    const std::span row(table.data() + bounds[i - 1], table.data() + bounds[i]);
    const auto [least, most] = std::minmax_element(row.begin(), row.end());
    const double spread = *most - *least;
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / std::ssize(row);
    for (double& value : row) value = spread > 1e-9 * largest ? (value - mean) / spread : 0;
  }
  return table;
}

// 0 for uniform play, and 1 for a policy that takes no action that is worse than the best.
double share_of_best_actions(const std::vector<double>& probabilities,
                             const std::vector<double>& grades, const std::vector<int>& bounds) {
  double by_uniform_play = 0;
  double taken = 0;
  for (std::size_t state = 1; state < bounds.size(); ++state) {
    const int first = bounds[state - 1];
    const int end = bounds[state];
    const double best = *std::max_element(grades.begin() + first, grades.begin() + end);
    for (int i = first; i < end; ++i) {
      if (grades[i] >= best - 1e-6) continue;
      by_uniform_play += 1.0 / (end - first);
      taken += probabilities[i];
    }
  }
  return by_uniform_play > 0 ? 1 - taken / by_uniform_play : 0;
}

}  // namespace

BlindPolicies::BlindPolicies(const Mdp& mdp, const Plan& optimum, const Decoys& decoys,
                             const SeenPolicy& seen)
    : mdp_(mdp),
      decoys_(decoys),
      seen_(seen),
      rows_(mdp),
      sweeps_(sweeps_for(mdp, rows_)),
      probabilities_(action_probabilities(mdp, seen)),
      finite_q_values_(with_gaps_filled(seen.q_values, mdp.actions())) {
  for (const int state : decoys.order().states) {
    if (mdp.is_terminal(state) || !seen.shows(state)) continue;
    shown_.push_back(state);
    for (const int action : decoys.order().actions) {
      if (mdp.offers(state, action)) shown_rows_.push_back(state * mdp.actions() + action);
    }
    bounds_.push_back(static_cast<int>(shown_rows_.size()));
  }
  if (!seen.q_values.empty()) implied_ = implied_rewards(mdp, seen);
  const std::vector<double> uniform = evaluate_uniform_policy(mdp);
  against_random_ = graded_rows(shown_part(q_table(mdp, uniform)), bounds_);
  against_optimum_ = graded_rows(shown_part(q_table(mdp, optimum.values)), bounds_);
  const auto gain = [&](const std::vector<double>& values) {
    return start_value(mdp, values) - start_value(mdp, uniform);
  };
  optimality_ =
      std::fmin(share_of_best_actions(shown_part(probabilities_), against_optimum_, bounds_),
                gain(evaluate_mixed_policy(mdp, probabilities_)) / gain(optimum.values));
}

std::vector<double> BlindPolicies::own_scores() const { return scores(probabilities_, implied_); }

double BlindPolicies::work() const {
  return sweeps_ * static_cast<double>(rows_.next.size() + rows_.rewards.size());
}

std::vector<double> BlindPolicies::blind_scores(Blindness blindness, int draw) const {
  if (blindness == Blindness::kPlannedOnNoise) {
    const std::vector<double> table = random_rewards(draw);
    return scores(planned_probabilities(table), {implied_.rows, implied_.select(table)});
  }
  std::vector<int> sources = shown_;
  shuffle_values(std::span(sources), {decoys_.key(), Purpose::kRandomPolicy, draw});
  const int actions = mdp_.actions();
  std::vector<double> probabilities = probabilities_;
  std::vector<double> q_values = seen_.q_values;
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    const std::span<const int> offered = mdp_.actions_in(shown_[i]);
    // A dealt row may have no probability on the actions that this state offers. The state then
    // takes the next dealt row that has some. The search ends at the state's own row at the latest.
    int source = 0;
    double share = 0;
    for (std::size_t next = i; share == 0; ++next) {
      source = sources[next % sources.size()] * actions;
      for (const int action : offered) share += probabilities_[source + action];
    }
    for (const int action : offered) {
      const int row = shown_[i] * actions + action;
      probabilities[row] = probabilities_[source + action] / share;
      if (!q_values.empty()) q_values[row] = finite_q_values_[source + action];
    }
  }
  if (q_values.empty()) return scores(probabilities, {});
  return scores(probabilities, implied_rewards(mdp_, {{}, {}, std::move(q_values), seen_.missing}));
}

std::vector<double> BlindPolicies::blind_scores(const ShortestWay& way, TieBreak tie_break,
                                                int draw) const {
  const std::vector<double> probabilities = way.with_other_ties(tie_break, draw);
  if (seen_.q_values.empty() || way.explains(implied_)) return scores(probabilities, implied_);
  return scores(probabilities, {implied_.rows, implied_.select(random_rewards(draw))});
}

std::vector<double> BlindPolicies::random_rewards(int draw) const {
  return decoys_.table(with_seeded_noise(std::vector<double>(decoys_.entries().size()), 1,
                                         {decoys_.key(), Purpose::kRandomPolicy, draw}));
}

// As correlations, so that a policy which prefers an action only slightly still counts in full.
std::vector<double> BlindPolicies::scores(const std::vector<double>& probabilities,
                                          const ImpliedRewards& implied) const {
  const Table shown = shown_part(probabilities);
  std::vector<double> all = {correlation_or_zero(shown, against_random_),
                             correlation_or_zero(shown, against_optimum_)};
  if (!seen_.q_values.empty())
    all.push_back(correlation_or_zero(implied.values, implied.select(rows_.rewards)));
  return all;
}

std::vector<double> BlindPolicies::planned_probabilities(const std::vector<double>& rewards) const {
  const int states = mdp_.states();
  const int actions = mdp_.actions();
  const double discount = mdp_.damped_discount();
  std::vector<double> values(states);
  std::vector<double> backed_up(states);
  const auto q_value = [&](int row) {
    const int end = rows_.row_starts[row + 1];
    if (rows_.row_starts[row] == end) return -HUGE_VAL;
    double later = 0;
    for (int i = rows_.row_starts[row]; i < end; ++i)
      later += rows_.probabilities[i] * values[rows_.next[i]];
    return rewards[row] + discount * later;
  };
  // Only the last sweep asks which action is best, since that branch cannot be predicted.
  for (int sweep = 1; sweep < sweeps_; ++sweep) {
    for (int state = 0; state < states; ++state) {
      double best = -HUGE_VAL;
      for (int action = 0; action < actions; ++action)
        best = std::max(best, q_value(state * actions + action));
      backed_up[state] = best > -HUGE_VAL ? best : 0;
    }
    values.swap(backed_up);
  }
  Policy policy(states);
  for (int state = 0; state < states; ++state) {
    double best = -HUGE_VAL;
    for (const int action : decoys_.order().actions) {
      if (const double value = q_value(state * actions + action); value > best) {
        best = value;
        policy[state] = action;
      }
    }
  }
  return sure_probabilities(mdp_, policy);
}

}  // namespace tacit
