// What both forms of maxent share: an agent that takes each action in proportion to exp(Q), and the
// likelihood of what was seen under it.
#pragma once

#include <cmath>
#include <optional>

#include <Eigen/Core>

#include "core/stop_scope.h"
#include "irl/attack.h"

namespace tacit {

struct SoftPolicy {
  Eigen::VectorXd values;  // Per state, the logarithm of the sum of exp(Q); 0 if it is terminal.
  Eigen::VectorXd probabilities;  // Per state and action.

  SoftPolicy(const Mdp& mdp, const Eigen::VectorXd& q);
};

// A policy that is given whole counts as one visit to each state.
struct SeenChoices {
  Eigen::VectorXd visits;  // Per state.
  Eigen::VectorXd counts;  // Per state and action.

  SeenChoices(const Mdp& mdp, const SeenPolicy& seen);

  double log_likelihood(const Eigen::VectorXd& q, const SoftPolicy& policy) const {
    return counts.dot(q) - visits.dot(policy.values);
  }
};

// Between a vector per state and one per state and action.
inline Eigen::VectorXd for_each_action(const Eigen::VectorXd& per_state, int actions) {
  return per_state.transpose().replicate(actions, 1).reshaped();
}
inline Eigen::VectorXd summed_over_actions(const Eigen::VectorXd& table, int actions) {
  return table.reshaped(actions, table.size() / actions).colwise().sum().transpose();
}

constexpr const char* kNoConvergence = "Newton's method did not converge";

struct NewtonStep {
  Eigen::VectorXd step;
  double gain;  // Twice what a quadratic would rise by.
};

// Newton's method with a line search. A fit's point has a `place` and an `objective`, and
// at(place, before) may search from the point before. Nothing if it does not converge.
template <class Fit>
std::optional<typename Fit::Point> climb(Fit& fit) {
  constexpr int kMaxSteps = 1000;
  auto point = fit.start();
  for (int step = 0; step < kMaxSteps; ++step) {
    stop_if_requested();
    const NewtonStep direction = fit.newton(point);
    if (!(direction.gain >= 0)) break;
    // So near the top the objective's own rounding would mislead a line search.
    if (direction.gain <= 1e-9 * (1 + std::abs(point.objective)))
      return fit.at(point.place + direction.step, point);
    for (int halvings = 0;; ++halvings) {
      if (halvings == 40) return std::nullopt;
      const double length = std::ldexp(1.0, -halvings);
      auto next = fit.at(point.place + length * direction.step, point);
      if (!(next.objective >= point.objective + 1e-4 * length * direction.gain)) continue;
      point = std::move(next);
      break;
    }
  }
  return std::nullopt;
}

}  // namespace tacit
