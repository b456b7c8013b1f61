#include "irl/shortest_way.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <Eigen/Cholesky>

#include "envs/finite/planning.h"
#include "irl/baseline.h"
#include "irl/distances.h"
#include "irl/preference.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

constexpr double kShareOfStates = 0.95;
// A planner that ignores the wind, or has another discount, makes small detours.
constexpr double kLongestDetour = 0.25;

std::vector<double> q_values_of_step_cost(const Mdp& mdp) {
  const Mdp costly =
      mdp.with_state_rewards(std::vector(mdp.states(), -1.0)).with_discount(mdp.damped_discount());
  return q_table(costly, value_iteration(costly).values);
}

// [state][action]: from 0 for a state's shortest action to 1 for its longest, and 0 where all tie.
std::vector<double> detours_in(const Mdp& mdp, const std::vector<double>& q_values) {
  std::vector<double> detours(q_values.size());
  for (int state = 0; state < mdp.states(); ++state) {
    const int first = state * mdp.actions();
    double best = -HUGE_VAL;
    double worst = HUGE_VAL;
    for (const int action : mdp.actions_in(state)) {
      best = std::max(best, q_values[first + action]);
      worst = std::min(worst, q_values[first + action]);
    }
    for (const int action : mdp.actions_in(state)) {
      const double lost = best - q_values[first + action];
      if (lost > 1e-9 * std::abs(worst)) detours[first + action] = lost / (best - worst);
    }
  }
  return detours;
}

// The longest detour that the policy makes, but for its worst states. Infinite if none can be made.
double usual_detour(const Mdp& mdp, const SeenPolicy& seen,
                    const std::vector<double>& probabilities, const std::vector<double>& detours) {
  std::vector<std::pair<double, double>> made;  // A state's detour, and the state's weight.
  double total = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    const auto row = std::span(probabilities).subspan(1UL * state * mdp.actions(), mdp.actions());
    const double likeliest = *std::max_element(row.begin(), row.end());
    double taken = 0;
    double longest = 0;
    for (const int action : mdp.actions_in(state)) {
      const double detour = detours[state * mdp.actions() + action];
      longest = std::max(longest, detour);
      if (row[action] == likeliest) taken = std::max(taken, detour);
    }
    if (longest == 0 || !seen.shows(state)) continue;
    total += made.emplace_back(taken, seen.visits.empty() ? 1 : seen.visits[state]).second;
  }
  std::sort(made.begin(), made.end());
  double covered = 0;
  for (const auto& [detour, weight] : made) {
    covered += weight;
    if (covered >= kShareOfStates * total) return detour;
  }
  return HUGE_VAL;
}

std::vector<double> left_by_least_squares(const std::vector<double>& target,
                                          const std::vector<std::vector<double>>& causes) {
  using Column = Eigen::Map<const Eigen::VectorXd>;
  Eigen::MatrixXd design(target.size(), causes.size());
  for (int i = 0; i < design.cols(); ++i) design.col(i) = Column(causes[i].data(), design.rows());
  const Column wanted(target.data(), design.rows());
  Eigen::MatrixXd products = design.transpose().lazyProduct(design);
  products.diagonal() *= 1 + 1e-10;  // The habits sum to 0.
  const Eigen::VectorXd rest = wanted - design * products.ldlt().solve(design.transpose() * wanted);
  return {rest.begin(), rest.end()};
}

}  // namespace

ShortestWay::ShortestWay(const Mdp& mdp, const Decoys& decoys, const SeenPolicy& seen)
    : decoys_(decoys),
      q_values_(q_values_of_step_cost(mdp)),
      probabilities_(action_probabilities(mdp, seen)) {
  const std::vector<double> detours = detours_in(mdp, q_values_);
  const double usual = usual_detour(mdp, seen, probabilities_, detours);
  is_taken_ = usual <= kLongestDetour;
  if (!is_taken_) return;
  // A policy that explores at one rate has only a few probabilities.
  if (seen.visits.empty() &&
      std::ssize(std::set(probabilities_.begin(), probabilities_.end())) > 2L * mdp.actions() + 2)
    fit_grades(mdp, seen);
  for (const int state : decoys.order().states) {
    std::vector<int> rows;
    for (const int action : decoys.order().actions) {
      const int row = state * mdp.actions() + action;
      if (mdp.offers(state, action) && detours[row] <= usual + 1e-9) rows.push_back(row);
    }
    if (rows.size() > 1 && seen.shows(state)) ties_.push_back(std::move(rows));
  }
}

void ShortestWay::fit_grades(const Mdp& mdp, const SeenPolicy& seen) {
  constexpr int kMostHabits = 16;
  // Less than this is what another discount or a slip in the planner's model leaves.
  constexpr double kLeastUnexplained = 0.005;
  std::vector<int> rows;
  std::vector<double> logarithms(probabilities_.size());
  for (const int state : decoys_.order().states) {
    for (const int action : decoys_.order().actions) {
      const int row = state * mdp.actions() + action;
      if (!mdp.offers(state, action) || probabilities_[row] <= 0) continue;
      logarithms[row] = std::log(probabilities_[row]);
      if (seen.shows(state)) rows.push_back(row);
    }
  }
  const auto centred = [&](const std::vector<double>& table) {
    std::vector<double> sums(mdp.states()), counts(mdp.states());
    for (const int row : rows) {
      sums[row / mdp.actions()] += table[row];
      ++counts[row / mdp.actions()];
    }
    std::vector<double> entries;
    for (const int row : rows)
      entries.push_back(table[row] - sums[row / mdp.actions()] / counts[row / mdp.actions()]);
    return entries;
  };
  const auto later_sum = [&](const std::vector<double>& per_step) {
    const Mdp paying = mdp.with_action_rewards(per_step).with_discount(mdp.damped_discount());
    std::vector<double> table = q_table(paying, evaluate_mixed_policy(paying, probabilities_));
    for (const int row : rows) table[row] -= per_step[row];
    return centred(table);
  };
  // A soft planner weighs its own later steps and its own later entropy.
  std::vector<std::vector<double>> causes = {
      centred(q_values_), later_sum(std::vector(logarithms.size(), 1.0)), later_sum(logarithms)};
  const std::vector<double> gains = causes.front();
  for (int action = 0; action < std::min(mdp.actions(), kMostHabits); ++action) {
    std::vector<double> habit(logarithms.size());
    for (int state = 0; state < mdp.states(); ++state)
      habit[state * mdp.actions() + decoys_.order().actions[action]] = 1;
    causes.push_back(centred(habit));
  }
  const std::vector<double> whole = centred(logarithms);
  const std::vector<double> rest = left_by_least_squares(whole, causes);
  if (dot_product(rest, rest) <= kLeastUnexplained * dot_product(whole, whole)) return;
  for (std::size_t i = 0; i < rows.size(); ++i)
    grades_.push_back({rows[i], gains[i], logarithms[rows[i]] - rest[i], rest[i]});
  std::ranges::stable_sort(grades_, {}, &Grade::gain);
}

std::vector<double> ShortestWay::with_other_grades(const Stream& stream) const {
  // Among actions of nearly one gain, since a grade need not be linear in the gain.
  constexpr int kAlike = 8;
  std::vector<Grade> dealt = grades_;
  for (int i = 0; i < std::ssize(dealt); ++i)
    std::swap(dealt[i].rest, dealt[i - stream.draw(i).x % (i % kAlike + 1)].rest);
  const std::size_t actions = decoys_.order().actions.size();
  std::vector<double> probabilities = probabilities_;
  std::vector<double> totals(probabilities.size() / actions);
  for (const Grade& grade : dealt)
    totals[grade.row / actions] += probabilities[grade.row] =
        std::exp(grade.explained + grade.rest);
  for (const Grade& grade : dealt) probabilities[grade.row] /= totals[grade.row / actions];
  return probabilities;
}

std::vector<double> ShortestWay::with_other_ties(TieBreak tie_break, int draw) const {
  const Stream stream{decoys_.key(), Purpose::kRandomPolicy, draw};
  if (grades_actions()) return with_other_grades(stream);
  const std::vector<int>& actions = decoys_.order().actions;
  std::vector<std::uint32_t> places(actions.size());  // Of each action, in a random order.
  int drawn = 0;
  std::vector<double> probabilities = probabilities_;
  for (std::vector<int> rows : ties_) {
    if (drawn == 0 || tie_break == TieBreak::kByState) {
      for (const int action : actions) places[action] = stream.draw(drawn++).x;
    }
    std::vector<double> dealt;
    for (const int row : rows) dealt.push_back(probabilities[row]);
    std::sort(dealt.begin(), dealt.end());
    std::sort(rows.begin(), rows.end(),
              [&](int a, int b) { return places[a % places.size()] < places[b % places.size()]; });
    for (std::size_t i = 0; i < rows.size(); ++i) probabilities[rows[i]] = dealt[i];
  }
  return probabilities;
}

bool ShortestWay::explains(const ImpliedRewards& implied) const {
  return std::abs(correlation_or_zero(implied.values, implied.select(q_values_))) >= 0.9;
}

}  // namespace tacit
