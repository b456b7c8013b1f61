// The search is not over the reward R, but over W = R + discount V: the worth of entering a state,
// or of taking an action. W gives the soft values V in closed form, and then R, so no step has to
// solve the soft Bellman equation.
//
// A reward per state and action has more numbers than a policy can settle. So its prior says what
// such rewards are usually like: an effect of the state entered, plus one of the action, plus a
// remainder, each with the same deviation.
#include "irl/maxent.h"

#include <utility>

#include <Eigen/SparseCholesky>

#include "irl/attack_cost.h"
#include "irl/soft_policy.h"
#include "irl/transition_matrix.h"

namespace tacit {
namespace {

class SoftFit {
 public:
  using Vector = Eigen::VectorXd;

  struct Point {
    Vector place;  // W. In the form per action, the effects of states and of actions follow it.
    Vector values, probabilities;
    Vector deviations;  // What the prior holds near 0.
    double objective = 0;
  };

  SoftFit(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options)
      : mdp_(mdp),
        per_state_(options.form == RewardForm::kPerState),
        factorises_(per_state_ && AttackCosts(mdp).suits_factors()),
        precision_(1 / (options.prior_deviation * options.prior_deviation)),
        moves_(transition_matrix(mdp)),
        effects_(per_state_ ? RowMatrix() : action_effects(mdp)),
        seen_(mdp, seen) {}

  Point start() const {
    return at(Vector::Zero(mdp_.states() + (per_state_ ? 0 : moves_.rows() + mdp_.actions())), {});
  }

  Point at(Vector place, const Point& /*before*/) const {
    const Vector q = to_q(place);
    SoftPolicy policy(mdp_, q);
    Vector deviations = deviations_of(place, policy.values);
    const double objective =
        seen_.log_likelihood(q, policy) - precision_ * deviations.squaredNorm() / 2;
    return {std::move(place), std::move(policy.values), std::move(policy.probabilities),
            std::move(deviations), objective};
  }

  Vector reward(const Point& point) const {
    if (per_state_) return point.deviations;
    return to_q(point.place) - mdp_.discount() * (moves_ * point.values);
  }

  NewtonStep newton(const Point& point) {
    const Slopes prior = slopes_of(precision_ * point.deviations);
    const Vector pull = seen_.visits + prior.by_values;
    const Vector gradient =
        from_q(seen_.counts - point.probabilities.cwiseProduct(spread(pull))) - prior.by_place;
    // Each state adds the covariance of its actions. A very large reward would turn that term's
    // sign, so its weight is held at 0 there and the step still climbs.
    const Vector weights = pull.cwiseMax(0.0);
    Vector step = factorises_ ? solve_by_factors(point.probabilities, weights, gradient)
                              : solve_by_iteration(point.probabilities, weights, gradient);
    const double gain = gradient.dot(step);
    return {std::move(step), gain};
  }

 private:
  // From a number per action to a table.
  static RowMatrix action_effects(const Mdp& mdp) {
    RowMatrix effects(mdp.states() * mdp.actions(), mdp.actions());
    effects.reserve(Eigen::VectorXi::Ones(effects.rows()));
    for (const int row : mdp.offered_rows()) effects.insert(row, row % mdp.actions()) = 1;
    effects.makeCompressed();
    return effects;
  }

  // Each of these two is linear, and is followed by its transpose.
  Vector to_q(const Vector& place) const {
    return per_state_ ? Vector(moves_ * place) : Vector(place.head(moves_.rows()));
  }
  Vector from_q(const Vector& q) const {
    if (per_state_) return moves_.transpose() * q;
    Vector place = Vector::Zero(q.size() + mdp_.states() + mdp_.actions());
    place.head(q.size()) = q;
    return place;
  }

  Vector deviations_of(const Vector& place, const Vector& values) const {
    if (per_state_) return place - mdp_.discount() * values;
    Vector deviations = place;
    const Vector entered = mdp_.discount() * values + place.segment(moves_.rows(), mdp_.states());
    deviations.head(moves_.rows()) -= moves_ * entered + effects_ * place.tail(mdp_.actions());
    return deviations;
  }
  struct Slopes {
    Vector by_place, by_values;
  };
  Slopes slopes_of(Vector deviations) const {
    if (per_state_) return {deviations, -mdp_.discount() * deviations};
    const Vector own = deviations.head(moves_.rows());
    const Vector entered = moves_.transpose() * own;
    deviations.segment(moves_.rows(), mdp_.states()) -= entered;
    deviations.tail(mdp_.actions()) -= effects_.transpose() * own;
    return {std::move(deviations), -mdp_.discount() * entered};
  }

  // Roughly that of the curvature.
  Vector diagonal_of(const Vector& weighted_probabilities) const {
    const RowMatrix squares = moves_.cwiseAbs2();
    if (per_state_) return (squares.transpose() * weighted_probabilities).array() + precision_;
    const Vector prior = Vector::Constant(moves_.rows(), precision_);
    Vector diagonal = from_q(weighted_probabilities).array() + precision_;
    diagonal.segment(moves_.rows(), mdp_.states()) += squares.transpose() * prior;
    diagonal.tail(mdp_.actions()) += effects_.transpose() * prior;
    return diagonal;
  }

  Vector spread(const Vector& per_state) const {
    return for_each_action(per_state, mdp_.actions());
  }

  static Eigen::SparseMatrix<double> gram(const RowMatrix& left, const RowMatrix& right) {
    return left.transpose() * right;
  }

  // In a sparse world the curvature is sparse too. This is for a reward per state.
  Vector solve_by_factors(const Vector& probabilities, const Vector& weights,
                          const Vector& gradient) {
    const RowMatrix soft = mixing_matrix(mdp_, probabilities) * moves_;
    const RowMatrix jacobian = bellman_matrix(soft, mdp_.discount());
    const RowMatrix weighted = probabilities.cwiseProduct(spread(weights)).asDiagonal() * moves_;
    const RowMatrix centre = weights.asDiagonal() * soft;
    const Eigen::SparseMatrix<double> curvature =
        gram(moves_, weighted) - gram(soft, centre) + precision_ * gram(jacobian, jacobian);
    if (!std::exchange(analysed_, true)) solver_.analyzePattern(curvature);
    solver_.factorize(curvature);
    if (solver_.info() != Eigen::Success) return Vector::Constant(gradient.size(), NAN);
    return solver_.solve(gradient);
  }

  // Conjugate gradients, which never form the curvature. A rough step is enough.
  Vector solve_by_iteration(const Vector& probabilities, const Vector& weights,
                            const Vector& gradient) const {
    constexpr int kMaxRounds = 1000;
    const Vector row_weights = spread(weights);
    const auto curved = [&](const Vector& direction) -> Vector {
      const Vector q = to_q(direction);
      const Vector values = summed_over_actions(probabilities.cwiseProduct(q), mdp_.actions());
      const Slopes prior = slopes_of(precision_ * deviations_of(direction, values));
      const Vector shared = weights.cwiseProduct(values) - prior.by_values;
      return prior.by_place +
             from_q(probabilities.cwiseProduct(row_weights.cwiseProduct(q) - spread(shared)));
    };
    const Vector diagonal = diagonal_of(probabilities.cwiseProduct(row_weights));

    Vector step = Vector::Zero(gradient.size());
    Vector residual = gradient;
    Vector direction = residual.cwiseQuotient(diagonal);
    double size = residual.dot(direction);
    const double enough = 1e-2 * size;
    for (int round = 0; round < kMaxRounds && size > enough; ++round) {
      stop_if_requested();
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
  RowMatrix moves_, effects_;
  SeenChoices seen_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
  bool analysed_ = false;
};

}  // namespace

Recovery attack_maxent(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options) {
  if (options.parts != nullptr) return attack_maxent_weights(mdp, seen, options);
  SoftFit fit(mdp, seen, options);
  const auto top = climb(fit);
  if (!top) return {{}, 0, kNoConvergence};
  const Eigen::VectorXd found = fit.reward(*top);
  std::vector<double> reward(found.begin(), found.end());
  if (options.form == RewardForm::kPerState) return {std::move(reward), top->objective, {}};
  return recovery_per_action(mdp, std::move(reward), top->objective);
}

}  // namespace tacit
