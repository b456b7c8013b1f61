#include "irl/bellman_fit.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>

#include "core/stop_scope.h"
#include "irl/attack_cost.h"
#include "irl/transition_matrix.h"

namespace tacit {
namespace {

// Conjugate gradients on the normal equations. A state that no known move enters keeps 0.
std::optional<Eigen::VectorXd> fit_by_iteration(const RowMatrix& moves,
                                                const Eigen::VectorXd& paid) {
  struct Stoppable : Eigen::LeastSquareDiagonalPreconditioner<double> {
    Eigen::VectorXd solve(const Eigen::VectorXd& right) const {
      stop_if_requested();
      return LeastSquareDiagonalPreconditioner::solve(right);
    }
  };
  Eigen::LeastSquaresConjugateGradient<RowMatrix, Stoppable> iteration(moves);
  Eigen::VectorXd reward = iteration.setTolerance(1e-11).setMaxIterations(3000).solve(paid);
  if (iteration.error() <= 1e-9 && reward.allFinite()) return reward;
  return std::nullopt;
}

// The ridge settles what the equations leave open. Solving again for the residual takes back its
// pull on the rest, down to states that only a gust can reach.
std::optional<Eigen::VectorXd> fit_by_factors(const RowMatrix& moves, const Eigen::VectorXd& paid) {
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.setShift(1e-10);
  solver.compute(moves.transpose() * moves);
  Eigen::VectorXd reward = Eigen::VectorXd::Zero(moves.cols());
  for (int round = 0; round < 8 && solver.info() == Eigen::Success; ++round) {
    const Eigen::VectorXd residual = paid - moves * reward;
    reward += solver.solve(moves.transpose() * residual);
  }
  if (solver.info() == Eigen::Success && reward.allFinite()) return reward;
  return std::nullopt;
}

}  // namespace

ImpliedRewards implied_rewards(const Mdp& mdp, const SeenPolicy& seen) {
  std::vector<double> values(mdp.states());
  for (int state = 0; state < mdp.states(); ++state) {
    const auto own = std::span(seen.q_values).subspan(state * mdp.actions(), mdp.actions());
    if (!mdp.is_terminal(state))
      values[state] = seen.shows(state) ? *std::max_element(own.begin(), own.end()) : NAN;
  }
  ImpliedRewards implied;
  for (const int row : mdp.offered_rows()) {
    const int state = row / mdp.actions();
    double later = 0;
    for (const Successor& outcome : mdp.outcomes(row))
      later += outcome.probability * values[outcome.next];
    if (!seen.shows(state) || std::isnan(later)) continue;
    implied.rows.push_back(row);
    implied.values.push_back(seen.q_values[row] - mdp.discount() * later);
  }
  return implied;
}

Recovery attack_q_values(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& /*options*/) {
  const ImpliedRewards implied = implied_rewards(mdp, seen);
  const RowMatrix all_moves = transition_matrix(mdp);
  Eigen::VectorXd paid = Eigen::VectorXd::Zero(all_moves.rows());
  Eigen::VectorXd known = paid;
  for (std::size_t i = 0; i < implied.rows.size(); ++i) {
    paid[implied.rows[i]] = implied.values[i];
    known[implied.rows[i]] = 1;
  }
  const RowMatrix moves = known.asDiagonal() * all_moves;

  std::optional<Eigen::VectorXd> fitted;
  if (!AttackCosts(mdp).suits_factors()) fitted = fit_by_iteration(moves, paid);
  if (!fitted) fitted = fit_by_factors(moves, paid);
  if (!fitted) return {{}, 0, "the least-squares problem has no finite solution"};
  const Eigen::VectorXd& reward = *fitted;
  const double objective = 0.0 - (paid - moves * reward).squaredNorm();
  // Where the Q-values say nothing, the fitted reward per state stands in.
  paid += (1 - known.array()).matrix().cwiseProduct(all_moves * reward);
  return {{reward.begin(), reward.end()}, objective, {}, {paid.begin(), paid.end()}};
}

}  // namespace tacit
