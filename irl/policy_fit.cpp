#include "irl/policy_fit.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "envs/finite/planning.h"
#include "irl/bellman_fit.h"
#include "irl/distances.h"
#include "irl/preference.h"
#include "irl/transition_matrix.h"

namespace tacit {
namespace {

// [state][action], which is also the order of a vector with an entry for each of the two.
using ActionMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Q-values that are closer than this share of the largest are taken to tie.
constexpr double kFlat = 1e-8;

ActionMatrix as_matrix(const std::vector<double>& table, const Mdp& mdp) {
  return Eigen::Map<const ActionMatrix>(table.data(), mdp.states(), mdp.actions());
}

// What orders all of a state's actions: Q-values, or the logarithms of the probabilities. Each row
// is centred, over the actions that are ever taken. Empty for a policy that shows no such order.
ActionMatrix graded_preferences(const Mdp& mdp, const SeenPolicy& seen) {
  const bool has_q_values = !seen.q_values.empty();
  if (!has_q_values && seen.probabilities.empty()) return {};
  ActionMatrix grades = as_matrix(has_q_values ? seen.q_values : seen.probabilities, mdp);
  if (!has_q_values) grades = grades.array().log();
  for (auto row : grades.rowwise()) {
    const auto finite = row.array().isFinite().eval();
    const double mean = finite.select(row.array(), 0).sum() / std::max<double>(finite.count(), 1);
    row = finite.select(row.array() - mean, 0);
  }
  return grades.norm() > 1e-12 ? grades.normalized() : ActionMatrix();
}

double over(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

struct PolicyFit::Parts {
  Parts(const Mdp& mdp, const SeenPolicy& seen)
      : moves(transition_matrix(mdp)),
        probabilities(as_matrix(action_probabilities(mdp, seen), mdp)),
        even_probabilities(as_matrix(uniform_probabilities(mdp), mdp)),
        grades(graded_preferences(mdp, seen)),
        uniform(mdp, moves, even_probabilities.reshaped<Eigen::RowMajor>()),
        own(mdp, moves, probabilities.reshaped<Eigen::RowMajor>()) {
    for (int state = 0; state < mdp.states(); ++state) {
      if (!mdp.is_terminal(state) && seen.shows(state)) shown.push_back(state);
    }
    if (!seen.q_values.empty()) implied = implied_rewards(mdp, seen);
  }

  // Less each state's mean. An action that a state lacks has 0, and so do all that tie.
  ActionMatrix centred_q_values(const PolicyEvaluator& policy, const Eigen::VectorXd& table) const {
    // The test stays exact at any tolerance, since the truth and the decoys get the same one.
    const Eigen::VectorXd flat =
        table + policy.later(table, probabilities.rows() > 10'000 ? 1e-4 : 1e-7);
    if (!flat.allFinite()) throw std::runtime_error("a decoy could not be evaluated");
    const double tie = kFlat * flat.lpNorm<Eigen::Infinity>();
    ActionMatrix q =
        Eigen::Map<const ActionMatrix>(flat.data(), probabilities.rows(), probabilities.cols());
    for (int state = 0; state < q.rows(); ++state) {
      auto row = q.row(state);
      const auto even = even_probabilities.row(state);
      const double mean = row.dot(even);
      row = (even.array() > 0).select(row.array() - mean, 0);
      if (!(row.lpNorm<Eigen::Infinity>() > tie)) row.setZero();
    }
    return q;
  }

  RowMatrix moves;
  ActionMatrix probabilities, even_probabilities, grades;
  PolicyEvaluator uniform, own;
  std::vector<int> shown;
  std::optional<ImpliedRewards> implied;
};

PolicyFit::PolicyFit(const Mdp& mdp, const SeenPolicy& seen)
    : parts_(std::make_unique<const Parts>(mdp, seen)) {}

PolicyFit::~PolicyFit() = default;

std::vector<double> PolicyFit::scores(std::span<const double> table) const {
  const Eigen::VectorXd paid = Eigen::Map<const Eigen::VectorXd>(table.data(), std::ssize(table));
  const ActionMatrix against_random = parts_->centred_q_values(parts_->uniform, paid);
  const ActionMatrix against_itself = parts_->centred_q_values(parts_->own, paid);
  double gain = 0;  // Over random play.
  double gain_squares = 0;
  double gain_by_state = 0;
  double regret = 0;  // From 0 where the policy takes its best action to 1 for its worst.
  double graded = 0;
  double graded_squares = 0;
  for (const int state : parts_->shown) {
    const auto probabilities = parts_->probabilities.row(state);
    const auto advantages = against_random.row(state);
    gain += probabilities.dot(advantages);
    gain_squares += advantages.squaredNorm();
    gain_by_state += over(probabilities.dot(advantages), advantages.norm());

    const auto q = against_itself.row(state);
    const double spread = q.maxCoeff() - q.minCoeff();
    regret += spread > 0 ? (q.maxCoeff() - probabilities.dot(q)) / spread : 0.5;
    if (parts_->grades.size() > 0) graded += parts_->grades.row(state).dot(q);
    graded_squares += q.squaredNorm();
  }
  std::vector<double> all = {over(gain, std::sqrt(gain_squares)), gain_by_state, -regret};
  if (parts_->grades.size() > 0) all.push_back(over(graded, std::sqrt(graded_squares)));
  if (parts_->implied) {
    all.push_back(correlation_or_zero(parts_->implied->values, parts_->implied->select(table)));
  }
  return all;
}

}  // namespace tacit
