// The search is not over the reward R, but over W = R + discount V: the worth of entering a state,
// or of taking an action. W gives the soft values V in closed form, and then R, so no step has to
// solve the soft Bellman equation.
#include "irl/maxent.h"

#include <utility>

#include <Eigen/SparseCholesky>

#include "irl/attack_cost.h"
#include "irl/maxent_weights.h"
#include "irl/soft_policy.h"
#include "irl/transition_matrix.h"

namespace tacit {
namespace {

class SoftFit {
 public:
  using Vector = Eigen::VectorXd;

  struct Point {
    Vector place;  // W
    Vector reward, chances;
    double objective = 0;
  };

  SoftFit(const Mdp& mdp, const Observation& seen, const AttackOptions& options)
      : mdp_(mdp),
        per_state_(options.form == RewardForm::kPerState),
        factorises_(per_state_ && AttackCosts(mdp).suits_factors()),
        precision_(1 / (options.prior_deviation * options.prior_deviation)),
        moves_(transition_matrix(mdp)),
        seen_(mdp, seen) {}

  Point start() const { return at(Vector::Zero(per_state_ ? moves_.cols() : moves_.rows())); }

  Point at(Vector worth) const {
    const Vector q = to_q(worth);
    SoftPolicy policy(mdp_, q);
    Vector reward = worth - mdp_.discount() * later(policy.values);
    const double objective =
        seen_.log_likelihood(q, policy) - precision_ * reward.squaredNorm() / 2;
    return {std::move(worth), std::move(reward), std::move(policy.chances), objective};
  }

  NewtonStep newton(const Point& point) {
    const Vector pull = seen_.visits - mdp_.discount() * precision_ * from_later(point.reward);
    const Vector gradient =
        from_q(seen_.counts - point.chances.cwiseProduct(spread(pull))) - precision_ * point.reward;
    // Each state adds the covariance of its actions. A very large reward would turn that term's
    // sign, so its weight is held at 0 there and the step still climbs.
    const Vector weights = pull.cwiseMax(0.0);
    Vector step = factorises_ ? solve_by_factors(point.chances, weights, gradient)
                              : solve_by_iteration(point.chances, weights, gradient);
    const double gain = gradient.dot(step);
    return {std::move(step), gain};
  }

 private:
  // From W to the Q-values, and from V to what it adds to W. The other two are their transposes.
  Vector to_q(const Vector& worth) const { return per_state_ ? moves_ * worth : worth; }
  Vector later(const Vector& values) const { return per_state_ ? values : moves_ * values; }
  Vector from_q(const Vector& q) const { return per_state_ ? moves_.transpose() * q : q; }
  Vector from_later(const Vector& worth) const {
    return per_state_ ? worth : moves_.transpose() * worth;
  }

  Vector spread(const Vector& per_state) const {
    return for_each_action(per_state, mdp_.actions());
  }

  static Eigen::SparseMatrix<double> gram(const RowMatrix& left, const RowMatrix& right) {
    return left.transpose() * right;
  }

  // In a sparse world the curvature is sparse too. This is for a reward per state.
  Vector solve_by_factors(const Vector& chances, const Vector& weights, const Vector& gradient) {
    const RowMatrix soft = mixing_matrix(mdp_, chances) * moves_;
    const RowMatrix jacobian = bellman_matrix(soft, mdp_.discount());
    const RowMatrix weighted = chances.cwiseProduct(spread(weights)).asDiagonal() * moves_;
    const RowMatrix centre = weights.asDiagonal() * soft;
    const Eigen::SparseMatrix<double> curvature =
        gram(moves_, weighted) - gram(soft, centre) + precision_ * gram(jacobian, jacobian);
    if (!std::exchange(analysed_, true)) solver_.analyzePattern(curvature);
    solver_.factorize(curvature);
    if (solver_.info() != Eigen::Success) return Vector::Constant(gradient.size(), NAN);
    return solver_.solve(gradient);
  }

  // Conjugate gradients, which never form the curvature. A rough step is enough.
  Vector solve_by_iteration(const Vector& chances, const Vector& weights,
                            const Vector& gradient) const {
    constexpr int kMaxRounds = 1000;
    const Vector row_weights = spread(weights);
    const auto curved = [&](const Vector& direction) -> Vector {
      const Vector q = to_q(direction);
      const Vector values = summed_over_actions(chances.cwiseProduct(q), mdp_.actions());
      const Vector prior = precision_ * (direction - mdp_.discount() * later(values));
      const Vector shared = weights.cwiseProduct(values) + mdp_.discount() * from_later(prior);
      return prior + from_q(chances.cwiseProduct(row_weights.cwiseProduct(q) - spread(shared)));
    };
    Vector diagonal = chances.cwiseProduct(row_weights);
    if (per_state_) diagonal = moves_.cwiseAbs2().transpose() * diagonal;
    diagonal.array() += precision_;

    Vector step = Vector::Zero(gradient.size());
    Vector residual = gradient;
    Vector direction = residual.cwiseQuotient(diagonal);
    double size = residual.dot(direction);
    const double enough = 1e-4 * size;
    for (int round = 0; round < kMaxRounds && size > enough; ++round) {
      const Vector image = curved(direction);
      const double length = size / direction.dot(image);
      step += length * direction;
      residual -= length * image;
      const Vector scaled = residual.cwiseQuotient(diagonal);
      const double before = std::exchange(size, residual.dot(scaled));
      direction = scaled + size / before * direction;
    }
    return step;
  }

  const Mdp& mdp_;
  bool per_state_, factorises_;
  double precision_;
  RowMatrix moves_;
  SeenChoices seen_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
  bool analysed_ = false;
};

}  // namespace

Recovery attack_maxent(const Mdp& mdp, const Observation& seen, const AttackOptions& options) {
  if (options.parts != nullptr) return attack_maxent_weights(mdp, seen, options);
  SoftFit fit(mdp, seen, options);
  const auto top = climb(
      fit.start(),
      [&](Eigen::VectorXd worth, const SoftFit::Point& /*before*/) {
        return fit.at(std::move(worth));
      },
      [&](const SoftFit::Point& point) { return fit.newton(point); });
  if (!top) return {{}, 0, kNoConvergence};
  std::vector<double> reward(top->reward.begin(), top->reward.end());
  if (options.form == RewardForm::kPerState) return {std::move(reward), top->objective, {}};
  return recovery_per_action(mdp, std::move(reward), top->objective);
}

}  // namespace tacit
