#include "envs/finite/planning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <Eigen/SparseLU>

#include "envs/finite/bellman_solver.h"

namespace tacit {
namespace {

using Solver = Eigen::SparseLU<Eigen::SparseMatrix<double>>;

// (I - discount P) v = r, where share(s, a) is the probability of action a in state s.
struct BellmanSystem {
  Eigen::SparseMatrix<double> matrix;
  Eigen::VectorXd rewards;

  template <class Share>
  BellmanSystem(const Mdp& mdp, Share share)
      : matrix(mdp.states(), mdp.states()), rewards(Eigen::VectorXd::Zero(mdp.states())) {
    std::vector<Eigen::Triplet<double>> entries;
    for (int state = 0; state < mdp.states(); ++state) {
      entries.emplace_back(state, state, 1.0);
      for (int action = 0; action < mdp.actions(); ++action) {
        const double weight = share(state, action);
        if (weight == 0) continue;
        for (const Successor& outcome : mdp.outcomes(state, action)) {
          entries.emplace_back(state, outcome.next, -mdp.discount() * weight * outcome.probability);
          rewards[state] += weight * outcome.probability * outcome.reward;
        }
      }
    }
    matrix.setFromTriplets(entries.begin(), entries.end());
  }
};

BellmanSystem system_of(const Mdp& mdp, const Policy& policy) {
  return {mdp, [&](int state, int action) { return policy[state] == action ? 1.0 : 0.0; }};
}

std::vector<double> solve(const Solver& solver, const Eigen::VectorXd& right) {
  if (solver.info() != Eigen::Success) throw std::runtime_error("policy evaluation is singular");
  const Eigen::VectorXd solution = solver.solve(right);
  return {solution.begin(), solution.end()};
}

// Factors fill in where a large world is well connected, and there iteration converges at once.
std::vector<double> solve(const BellmanSystem& system) {
  constexpr int kLarge = 1500;
  if (system.rewards.size() > kLarge) {
    Eigen::BiCGSTAB<Eigen::SparseMatrix<double>> iteration(system.matrix);
    Eigen::VectorXd values =
        iteration.setMaxIterations(400).setTolerance(1e-15).solve(system.rewards);
    const auto is_within = [&](double share) {
      return (system.matrix * values - system.rewards).norm() <= share * values.norm();
    };
    if (is_within(2e-15)) return {values.begin(), values.end()};
    values = BellmanSolver(system.matrix).solve(system.rewards, 1e-15);
    if (is_within(1e-13)) return {values.begin(), values.end()};
  }
  return solve(Solver(system.matrix), system.rewards);
}

double best_value(const Mdp& mdp, const std::vector<double>& values, int state) {
  double best = action_value(mdp, values, state, 0);
  for (int action = 1; action < mdp.actions(); ++action) {
    best = std::max(best, action_value(mdp, values, state, action));
  }
  return best;
}

// Differences below this are rounding, and must not choose between actions.
double tie_tolerance(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return 1e-12 * largest;
}

Policy greedy_policy(const Mdp& mdp, const std::vector<double>& values) {
  const double tolerance = tie_tolerance(values);
  Policy policy(mdp.states(), 0);
  for (int state = 0; state < mdp.states(); ++state) {
    const double enough = best_value(mdp, values, state) - tolerance;
    while (action_value(mdp, values, state, policy[state]) < enough) ++policy[state];
  }
  return policy;
}

// One sweep in place. Returns the largest change.
double sweep(const Mdp& mdp, std::vector<double>& values) {
  double change = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    const double best = best_value(mdp, values, state);
    change = std::max(change, std::abs(best - values[state]));
    values[state] = best;
  }
  return change;
}

}  // namespace

std::vector<double> evaluate_policy(const Mdp& mdp, const Policy& policy) {
  return solve(system_of(mdp, policy));
}

std::vector<double> evaluate_mixed_policy(const Mdp& mdp, const std::vector<double>& chances) {
  return solve(
      {mdp, [&](int state, int action) { return chances[state * mdp.actions() + action]; }});
}

std::vector<double> evaluate_uniform_policy(const Mdp& mdp) {
  return solve({mdp, [&](int /*state*/, int /*action*/) { return 1.0 / mdp.actions(); }});
}

std::vector<std::vector<double>> discounted_visits(const Mdp& mdp, const Policy& policy,
                                                   const std::vector<std::vector<double>>& starts) {
  const Solver solver(Eigen::SparseMatrix<double>(system_of(mdp, policy).matrix.transpose()));
  std::vector<std::vector<double>> visits;
  visits.reserve(starts.size());
  for (const std::vector<double>& start : starts) {
    visits.push_back(solve(solver, Eigen::Map<const Eigen::VectorXd>(start.data(), mdp.states())));
  }
  return visits;
}

std::vector<double> q_table(const Mdp& mdp, const std::vector<double>& values) {
  std::vector<double> table;
  for (int state = 0; state < mdp.states(); ++state) {
    for (int action = 0; action < mdp.actions(); ++action) {
      table.push_back(action_value(mdp, values, state, action));
    }
  }
  return table;
}

double start_value(const Mdp& mdp, const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), mdp.start().begin(), 0.0);
}

double action_value(const Mdp& mdp, const std::vector<double>& values, int state, int action) {
  double value = 0;
  for (const Successor& outcome : mdp.outcomes(state, action)) {
    value += outcome.probability * (outcome.reward + mdp.discount() * values[outcome.next]);
  }
  return value;
}

// Sweeps alone need about 30 / (1 - discount) rounds. Evaluating the greedy policy exactly after
// every few of them jumps to their limit, so the cost hardly depends on the discount.
Plan value_iteration(const Mdp& mdp) {
  constexpr int kSweepsPerJump = 20;
  constexpr int kMaxJumps = 10'000;
  std::vector<double> values(mdp.states(), 0.0);
  for (int jump = 0; jump < kMaxJumps; ++jump) {
    for (int round = 0; round < kSweepsPerJump; ++round) sweep(mdp, values);
    values = evaluate_policy(mdp, greedy_policy(mdp, values));
    std::vector<double> swept = values;
    if (sweep(mdp, swept) <= 100 * tie_tolerance(values))
      return {greedy_policy(mdp, values), values};
  }
  throw std::runtime_error("value iteration did not converge");
}

}  // namespace tacit
