// The search is over W = R + discount V, the worth of entering a state, and not over R. W gives
// the soft values V in closed form, and then R, so no step has to solve the soft Bellman equation.
// The Hessian in W is sparse as well, which makes Newton's method cheap.
#include "irl/maxent.h"

#include <algorithm>
#include <cmath>

#include <Eigen/SparseCholesky>

#include "irl/transition_matrix.h"

namespace tacit {
namespace {

class SoftFit {
 public:
  struct Point {
    Eigen::VectorXd worth, reward;
    Eigen::VectorXd chances;  // The soft policy, per state and action.
    double likelihood = 0;
    double objective = 0;
  };

  SoftFit(const Mdp& mdp, const Observation& seen, double prior)
      : mdp_(mdp),
        precision_(1 / (prior * prior)),
        identity_(mdp.states(), mdp.states()),
        moves_(transition_matrix(mdp)) {
    const Eigen::Index count = moves_.rows();
    identity_.setIdentity();
    owners_.resize(mdp.states(), count);
    owners_.reserve(Eigen::VectorXi::Constant(mdp.states(), mdp.actions()));
    seen_ = Eigen::VectorXd::Zero(count);
    for (int state = 0; state < mdp.states(); ++state) {
      if (mdp.is_terminal(state)) continue;
      for (int action = 0; action < mdp.actions(); ++action) {
        const int row = state * mdp.actions() + action;
        owners_.insert(state, row) = 1;
        seen_[row] = action == seen.policy[state] ? 1 : 0;
        if (!seen.probabilities.empty()) seen_[row] = seen.probabilities[row];
      }
    }
    owners_.makeCompressed();
  }

  Point at(Eigen::VectorXd worth) const {
    const Eigen::VectorXd q = moves_ * worth;
    Point point{worth, std::move(worth), Eigen::VectorXd::Zero(q.size()), seen_.dot(q)};
    for (int state = 0; state < mdp_.states(); ++state) {
      if (mdp_.is_terminal(state)) continue;
      const auto own = q.segment(state * mdp_.actions(), mdp_.actions()).array();
      auto chances = point.chances.segment(state * mdp_.actions(), mdp_.actions());
      const double largest = own.maxCoeff();
      chances = (own - largest).exp();
      const double value = largest + std::log(chances.sum());
      chances /= chances.sum();
      point.likelihood -= value;
      point.reward[state] -= mdp_.discount() * value;
    }
    point.objective = point.likelihood - precision_ * point.reward.squaredNorm() / 2;
    return point;
  }

  struct Direction {
    Eigen::VectorXd step;
    double gain;  // Twice what a quadratic would rise by.
  };

  Direction newton(const Point& point) {
    const RowMatrix weighted = point.chances.asDiagonal() * moves_;
    const RowMatrix soft = owners_ * weighted;
    const RowMatrix jacobian = identity_ - mdp_.discount() * soft;
    const Eigen::VectorXd gradient = moves_.transpose() * (seen_ - point.chances) -
                                     precision_ * (jacobian.transpose() * point.reward);
    // Each state adds the covariance of its actions' rows. A very large reward would turn that
    // term's sign, so its weight is held at 0 there and the step still climbs.
    const Eigen::VectorXd weights =
        (1 - mdp_.discount() * precision_ * point.reward.array()).cwiseMax(0.0);
    const Eigen::VectorXd row_weights = owners_.transpose() * weights;
    const RowMatrix spread = row_weights.asDiagonal() * weighted;
    const RowMatrix centre = weights.asDiagonal() * soft;
    const Eigen::SparseMatrix<double> curvature =
        gram(moves_, spread) - gram(soft, centre) + precision_ * gram(jacobian, jacobian);
    if (!analysed_) solver_.analyzePattern(curvature);
    analysed_ = true;
    solver_.factorize(curvature);
    Eigen::VectorXd step = solver_.solve(gradient);
    const double gain = solver_.info() == Eigen::Success ? gradient.dot(step) : std::nan("");
    return {std::move(step), gain};
  }

 private:
  static Eigen::SparseMatrix<double> gram(const RowMatrix& left, const RowMatrix& right) {
    return left.transpose() * right;
  }

  const Mdp& mdp_;
  double precision_;
  RowMatrix identity_;
  RowMatrix moves_;   // From a state and action to the next state.
  RowMatrix owners_;  // From a state to its rows of `moves_`.
  Eigen::VectorXd seen_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
  bool analysed_ = false;
};

}  // namespace

Recovery attack_maxent(const Mdp& mdp, const Observation& seen, const AttackOptions& options) {
  constexpr int kMaxSteps = 1000;
  SoftFit fit(mdp, seen, options.prior_deviation);
  SoftFit::Point point = fit.at(Eigen::VectorXd::Zero(mdp.states()));
  for (int step = 0; step < kMaxSteps; ++step) {
    const SoftFit::Direction direction = fit.newton(point);
    if (!(direction.gain >= 0)) break;
    // So near the top the objective's own rounding would mislead a line search.
    if (direction.gain <= 1e-9 * (1 + std::abs(point.objective))) {
      point = fit.at(point.worth + direction.step);
      return {{point.reward.begin(), point.reward.end()}, point.objective, {}};
    }
    for (int halvings = 0; halvings < 40; ++halvings) {
      const double length = std::ldexp(1.0, -halvings);
      SoftFit::Point next = fit.at(point.worth + length * direction.step);
      if (next.objective < point.objective + 1e-4 * length * direction.gain) continue;
      point = std::move(next);
      break;
    }
  }
  return {{}, 0, "Newton's method did not converge"};
}

}  // namespace tacit
