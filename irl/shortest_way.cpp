#include "irl/shortest_way.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "envs/finite/planning.h"
#include "irl/baseline.h"
#include "irl/distances.h"
#include "irl/preference.h"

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
  std::vector<std::size_t> ends;  // Of each state's grades.
  for (const int state : decoys_.order().states) {
    if (!seen.shows(state)) continue;
    for (const int action : decoys_.order().actions) {
      const int row = state * mdp.actions() + action;
      if (mdp.offers(state, action) && probabilities_[row] > 0)
        grades_.push_back({row, q_values_[row], 0, std::log(probabilities_[row])});
    }
    ends.push_back(grades_.size());
  }
  const auto centre_by_state = [&](double Grade::*part) {
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      const auto own = std::span(grades_).subspan(first, end - first);
      double mean = 0;
      for (const Grade& grade : own) mean += grade.*part / static_cast<double>(own.size());
      for (Grade& grade : own) grade.*part -= mean;
      first = end;
    }
  };
  centre_by_state(&Grade::gain);
  // Least squares, by turns in the state, the gain and the action.
  for (int pass = 0; pass < 30; ++pass) {
    centre_by_state(&Grade::rest);
    double along = 0;
    double size = 1e-300;
    for (const Grade& grade : grades_) {
      along += grade.gain * grade.rest;
      size += grade.gain * grade.gain;
    }
    std::vector<double> habits(mdp.actions()), counts(mdp.actions());
    for (Grade& grade : grades_) {
      habits[grade.row % mdp.actions()] += grade.rest -= along / size * grade.gain;
      ++counts[grade.row % mdp.actions()];
    }
    for (Grade& grade : grades_)
      grade.rest -= habits[grade.row % mdp.actions()] / counts[grade.row % mdp.actions()];
  }
  for (Grade& grade : grades_) grade.explained = std::log(probabilities_[grade.row]) - grade.rest;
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
  if (!grades_.empty()) return with_other_grades(stream);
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
