#include "irl/check/decoy_test.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/key.h"
#include "host/base/map_with_progress.h"
#include "irl/bellman_fit.h"
#include "irl/distances.h"
#include "irl/policy_fit.h"
#include "irl/preference.h"
#include "irl/shortest_way.h"

namespace tacit {
namespace {

constexpr int kMostListed = 1000;
constexpr int kPooledDraws = 199;
constexpr std::array kBlindnesses = {Blindness::kShuffledStates, Blindness::kPlannedOnNoise};

ScoreTable score_decoys(const Mdp& mdp, const Decoys& decoys, const SeenPolicy& seen, int count,
                        bool listed, const Context& context) {
  const PolicyFit fit(mdp, seen);
  return map_with_progress(context, "decoys", count + 1, [&](int index) {
    return fit.scores(decoys.table(index == 0 ? decoys.truth()
                                   : listed   ? decoys.listed(index)
                                              : decoys.drawn(index)));
  });
}

// `kind` is what BlindPolicies::blind_scores takes before the draw.
ScoreTable score_blind_policies(const BlindPolicies& blind, int count, const Context& context,
                                const auto&... kind) {
  return map_with_progress(context, "blind policies", count + 1, [&](int draw) {
    return draw == 0 ? blind.own_scores() : blind.blind_scores(kind..., draw);
  });
}

// A policy that is all but optimal gives the best actions away, however it came by them. Always
// going right may be such a one, and no shuffle of its states changes it.
bool needs_no_comparison(const BlindPolicies& blind) { return blind.optimality() >= 0.9; }

// Whether the rewards that the Q-values imply are the true ones, or all but so up to a scale.
bool implies_the_truth(const Mdp& mdp, const SeenPolicy& seen) {
  // Among fewer numbers, luck alone would often give such a correlation.
  constexpr std::size_t kEnoughToCorrelate = 8;
  const ImpliedRewards implied = implied_rewards(mdp, seen);
  const std::vector<double> truth = implied.select(mdp.expected_rewards());
  if (truth.size() >= kEnoughToCorrelate && correlation(implied.values, truth) >= 0.99) return true;
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    error = std::max(error, std::abs(implied.values[i] - truth[i]));
    size = std::max(size, std::abs(truth[i]));
  }
  return error < 1e-4 * size;
}

}  // namespace

Decoys decoys_for(const Mdp& mdp, WorldOrder order, const SeenPolicy& seen,
                  std::optional<WeightRanges> ranges) {
  const std::vector<double> probabilities = action_probabilities(mdp, seen);
  KeyHasher hasher;
  for (const int state : order.states) {
    if (mdp.is_terminal(state)) continue;
    const double* row = &probabilities[state * mdp.actions()];
    const auto best = std::max_element(order.actions.begin(), order.actions.end(),
                                       [&](int a, int b) { return row[a] < row[b]; });
    hasher.add_integer(best - order.actions.begin());
  }
  return {mdp, std::move(order), hasher.key(), std::move(ranges)};
}

DecoyOutcome decoy_test(const Mdp& mdp, const Plan& optimum, const Decoys& decoys,
                        const SeenPolicy& seen, int count, const Context& context) {
  const int asked = count;
  const bool listed = decoys.arrangements() <= std::min(count + 1, kMostListed);
  if (listed) count = static_cast<int>(decoys.arrangements()) - 1;
  const ScoreTable table = score_decoys(mdp, decoys, seen, count, listed, context);
  // One large value at an ending makes any Q-values that head for it correlate, so the truth must
  // also beat every decoy.
  const bool exact = !seen.q_values.empty() && implies_the_truth(mdp, seen) &&
                     std::none_of(table.begin(), table.end(), [&](const std::vector<double>& row) {
                       return row.back() > table.front().back() + 1e-12;
                     });
  DecoyOutcome outcome{count, rank_truth(table), exact};
  // With ranges, the user has said which rewards are as likely as the true one.
  if (exact || !outcome.leaks() || decoys.draws_weights()) return outcome;

  const BlindPolicies blind(mdp, optimum, decoys, seen);
  if (needs_no_comparison(blind)) return outcome;
  const auto draws = static_cast<int>(std::max(99.0, std::min<double>(asked, 4e8 / blind.work())));
  const auto compare_with = [&](const ScoreTable& others) {
    outcome.blind_p_value = std::fmax(outcome.blind_p_value, rank_truth(others).p_value);
  };
  if (const ShortestWay way(mdp, decoys, seen); way.is_taken()) {
    compare_with(score_blind_policies(blind, draws, context, way, TieBreak::kByState));
    if (!way.grades_actions())
      compare_with(score_blind_policies(blind, draws, context, way, TieBreak::kSameEverywhere));
    outcome.is_shortest_way = !outcome.leaks();
  }
  for (const Blindness blindness : kBlindnesses)
    compare_with(score_blind_policies(blind, draws, context, blindness));
  return outcome;
}

PooledDecoyTest::PooledDecoyTest()
    : of_decoys_(kPooledDraws + 1, std::vector<double>(kActionScores)),
      of_blind_(kBlindnesses.size(),
                ScoreTable(kPooledDraws + 1, std::vector<double>(kBlindActionScores))) {}

void PooledDecoyTest::add(const Mdp& mdp, WorldOrder order, const SeenPolicy& seen,
                          const Context& context) {
  const Decoys decoys = decoys_for(mdp, std::move(order), seen);
  add_standardised(of_decoys_, score_decoys(mdp, decoys, seen, kPooledDraws, false, context));
  const BlindPolicies blind(mdp, value_iteration(mdp), decoys, seen);
  for (std::size_t i = 0; i < kBlindnesses.size(); ++i)
    add_standardised(of_blind_[i],
                     score_blind_policies(blind, kPooledDraws, context, kBlindnesses.at(i)));
  all_are_optimal_ = all_are_optimal_ && needs_no_comparison(blind);
  has_worlds_ = true;
}

double PooledDecoyTest::p_value() const {
  if (!has_worlds_) return NAN;
  double largest = rank_truth(of_decoys_).p_value;
  if (all_are_optimal_) return largest;
  for (const ScoreTable& table : of_blind_) largest = std::max(largest, rank_truth(table).p_value);
  return largest;
}

}  // namespace tacit
