// maxent over the weights of a reward's named parts.
#include <utility>

#include <Eigen/Cholesky>

#include "irl/maxent.h"
#include "irl/soft_policy.h"
#include "irl/transition_matrix.h"

namespace tacit {
namespace {

class WeightFit {
 public:
  using Vector = Eigen::VectorXd;

  struct Point {
    Vector place;  // The weights of `features_`.
    Vector q;
    double objective = 0;
  };

  WeightFit(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options)
      : mdp_(mdp),
        precision_(std::pow(kWiderPrior * options.prior_deviation, -2)),
        moves_(transition_matrix(mdp)),
        seen_(mdp, seen),
        features_(Eigen::MatrixXd::Zero(moves_.rows(), std::ssize(options.parts->tables) + 1)),
        prior_mean_(Vector::Zero(features_.cols())) {
    const RewardParts& parts = *options.parts;
    for (const int row : mdp.offered_rows()) {
      for (int part = 0; part < std::ssize(parts.tables); ++part)
        features_(row, part) = parts.tables[part][row];
      features_(row, features_.cols() - 1) = parts.fixed[row];
    }
    // So the prior does not depend on a part's unit.
    for (auto column : features_.colwise()) {
      if (const double size = column.lpNorm<Eigen::Infinity>(); size > 0) column /= size;
    }
    // The agent is known to seek the fixed part, unless that pays every policy the same.
    const Vector uniform = SoftPolicy(mdp, Vector::Zero(moves_.rows())).probabilities;
    if (advantages_under(uniform).rightCols(1).norm() > 1e-6) {
      prior_mean_.tail(1).setConstant(1 / std::sqrt(precision_));
    } else {
      features_.rightCols(1).setZero();
    }
  }

  Point start() const {
    return at(Vector::Zero(features_.cols()), {{}, Vector::Zero(moves_.rows())});
  }
  Vector reward(const Point& point) const { return features_ * point.place; }

  // Soft policy iteration from the Q-values before. It is Newton's method on the soft Bellman
  // equation.
  Point at(Vector weights, const Point& before) const {
    constexpr int kMaxRounds = 100;
    const Vector paid = features_ * weights;
    Vector q = before.q;
    SoftPolicy policy(mdp_, q);
    for (int round = 0; round < kMaxRounds; ++round) {
      const Vector log_probabilities = q - for_each_action(policy.values, mdp_.actions());
      q = paid + PolicyEvaluator(mdp_, moves_, policy.probabilities)
                     .later(paid - log_probabilities, kTolerance);
      const Vector earlier = std::exchange(policy, SoftPolicy(mdp_, q)).probabilities;
      if ((policy.probabilities - earlier).lpNorm<Eigen::Infinity>() <= 1e-7) break;
    }
    const double objective =
        seen_.log_likelihood(q, policy) - precision_ * (weights - prior_mean_).squaredNorm() / 2;
    return {std::move(weights), std::move(q), objective};
  }

  // Fisher's scoring. A weight moves ln(probability) by that part's advantage.
  NewtonStep newton(const Point& point) const {
    const Vector probabilities = SoftPolicy(mdp_, point.q).probabilities;
    const Eigen::MatrixXd advantages = advantages_under(probabilities);
    const Vector expected =
        probabilities.cwiseProduct(for_each_action(seen_.visits, mdp_.actions()));
    Eigen::MatrixXd curvature = advantages.transpose() * (expected.asDiagonal() * advantages);
    curvature.diagonal().array() += precision_;
    const Vector gradient =
        advantages.transpose() * seen_.counts - precision_ * (point.place - prior_mean_);
    Vector step = curvature.ldlt().solve(gradient);
    const double gain = gradient.dot(step);
    return {std::move(step), gain};
  }

 private:
  // A few weights need less holding than a whole table, and a tight prior would pass a sure agent
  // off as one who mostly errs.
  static constexpr double kWiderPrior = 10;
  static constexpr double kTolerance = 1e-13;

  // Of each feature, as if it were the reward.
  Eigen::MatrixXd advantages_under(const Vector& probabilities) const {
    const PolicyEvaluator evaluator(mdp_, moves_, probabilities);
    Eigen::MatrixXd advantages = features_;
    for (auto column : advantages.colwise()) {
      column += evaluator.later(column, kTolerance);
      const Vector values = summed_over_actions(probabilities.cwiseProduct(column), mdp_.actions());
      column -= for_each_action(values, mdp_.actions());
    }
    for (int row = 0; row < advantages.rows(); ++row) {
      if (!mdp_.offers(row / mdp_.actions(), row % mdp_.actions())) advantages.row(row).setZero();
    }
    return advantages;
  }

  const Mdp& mdp_;
  double precision_;
  RowMatrix moves_;
  SeenChoices seen_;
  Eigen::MatrixXd features_;  // A column for each part, and then the fixed one.
  Vector prior_mean_;
};

}  // namespace

Recovery attack_maxent_weights(const Mdp& mdp, const SeenPolicy& seen,
                               const AttackOptions& options) {
  const WeightFit fit(mdp, seen, options);
  const auto top = climb(fit);
  if (!top) return {{}, 0, kNoConvergence};
  const Eigen::VectorXd reward = fit.reward(*top);
  return recovery_per_action(mdp, {reward.begin(), reward.end()}, top->objective);
}

}  // namespace tacit
