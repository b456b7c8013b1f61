#include "envs/finite/planning.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/stop_scope.h"
#include "envs/finite/bellman_solver.h"
#include "envs/finite/reach.h"
#include "envs/finite/sparse_sum.h"
#include "envs/finite/undiscounted.h"

namespace tacit {
namespace {

// A discount for the states from which a policy can never end.
constexpr double kAlmostOne = 1 - 1e-9;

// A state in which no action has a probability above 0 counts as an ending.
StateSet states_that_can_end(const Mdp& mdp, const std::vector<double>& probabilities) {
  StateSet endings(mdp.states(), true);
  for (const int row : mdp.offered_rows()) {
    if (probabilities[row] > 0) endings[row / mdp.actions()] = false;
  }
  return leading_to(mdp, std::move(endings), probabilities);
}

// (I - discount P) v = r, for the probabilities of [state][action].
struct BellmanSystem {
  RowMatrix matrix;
  std::vector<double> rewards;

  BellmanSystem(const Mdp& mdp, const std::vector<double>& probabilities)
      : matrix(mdp.states(), mdp.states()), rewards(mdp.states()) {
    const StateSet ends =
        mdp.discount() < 1 ? StateSet(mdp.states(), true) : states_that_can_end(mdp, probabilities);
    SparseSum sum(mdp.states());
    for (int state = 0; state < mdp.states(); ++state) {
      const double discount = ends[state] ? mdp.discount() : kAlmostOne;
      sum.add(state, 1);
      for (const int action : mdp.actions_in(state)) {
        const double weight = probabilities[state * mdp.actions() + action];
        if (weight == 0) continue;
        for (const Successor& outcome : mdp.outcomes(state, action)) {
          sum.add(outcome.next, -discount * weight * outcome.probability);
          rewards[state] += weight * outcome.probability * outcome.reward;
        }
      }
      matrix.startVec(state);
      sum.drain([&](int next, double value) { matrix.insertBack(state, next) = value; });
    }
    matrix.finalize();
  }
};

std::vector<double> solve(const BellmanSystem& system) {
  return std::move(solve_to_rounding(system.matrix, {&system.rewards, 1})[0]);
}

double best_value(const Mdp& mdp, const std::vector<double>& values, int state) {
  double best = mdp.is_terminal(state) ? 0 : -HUGE_VAL;
  for (const int action : mdp.actions_in(state))
    best = std::max(best, action_value(mdp, values, state, action));
  return best;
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
  stop_if_requested();
  double change = 0;
  for (int state = 0; state < mdp.states(); ++state) {
    const double best = best_value(mdp, values, state);
    change = std::max(change, std::abs(best - values[state]));
    values[state] = best;
  }
  return change;
}

}  // namespace

double tie_tolerance(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return 1e-12 * largest;
}

std::vector<double> sure_probabilities(const Mdp& mdp, const Policy& policy) {
  std::vector<double> probabilities(policy.size() * mdp.actions());
  for (int state = 0; state < mdp.states(); ++state)
    probabilities[state * mdp.actions() + policy[state]] = 1;
  return probabilities;
}

std::vector<double> uniform_probabilities(const Mdp& mdp) {
  std::vector<double> probabilities(static_cast<std::size_t>(mdp.states()) * mdp.actions());
  for (const int row : mdp.offered_rows())
    probabilities[row] = 1.0 / static_cast<double>(mdp.actions_in(row / mdp.actions()).size());
  return probabilities;
}

Policy best_actions(const std::vector<double>& table, int actions) {
  Policy policy;
  for (auto row = table.begin(); row != table.end(); row += actions)
    policy.push_back(static_cast<int>(std::max_element(row, row + actions) - row));
  return policy;
}

std::vector<double> evaluate_policy(const Mdp& mdp, const Policy& policy) {
  return evaluate_mixed_policy(mdp, sure_probabilities(mdp, policy));
}

std::vector<double> evaluate_mixed_policy(const Mdp& mdp,
                                          const std::vector<double>& probabilities) {
  return solve({mdp, probabilities});
}

std::vector<double> evaluate_uniform_policy(const Mdp& mdp) {
  return evaluate_mixed_policy(mdp, uniform_probabilities(mdp));
}

double expected_return(const Mdp& mdp, const std::vector<double>& probabilities) {
  const BellmanSystem system(mdp, probabilities);
  const std::vector<double> values = solve(system);
  double total = start_value(mdp, values);
  if (mdp.discount() < 1) return total;
  StateSet paying;
  for (const double reward : system.rewards) paying.push_back(reward != 0);
  StateSet done = leading_to(mdp, paying, probabilities);
  done.flip();
  const StateSet can_finish = leading_to(mdp, done, probabilities);
  const StateSet reached = reached_from(mdp, start_states(mdp), probabilities);
  for (int state = 0; state < mdp.states(); ++state) {
    if (reached[state] && !can_finish[state]) total += std::copysign(HUGE_VAL, values[state]);
  }
  return total;
}

std::vector<std::vector<double>> discounted_visits(const Mdp& mdp, const Policy& policy,
                                                   const std::vector<std::vector<double>>& starts) {
  const RowMatrix backwards =
      BellmanSystem(mdp, sure_probabilities(mdp, policy)).matrix.transpose();
  return solve_to_rounding(backwards, starts);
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

std::vector<double> with_gaps_barred(const Mdp& mdp, std::vector<double> table) {
  for (int row = 0; row < std::ssize(table); ++row) {
    const int state = row / mdp.actions();
    if (!mdp.is_terminal(state) && !mdp.offers(state, row % mdp.actions())) table[row] = -HUGE_VAL;
  }
  return table;
}

double start_value(const Mdp& mdp, const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), mdp.start().begin(), 0.0);
}

double action_value(const Mdp& mdp, const std::vector<double>& values, int state, int action) {
  if (!mdp.offers(state, action)) return mdp.is_terminal(state) ? 0 : -HUGE_VAL;
  double value = 0;
  for (const Successor& outcome : mdp.outcomes(state, action)) {
    value += outcome.probability * (outcome.reward + mdp.discount() * values[outcome.next]);
  }
  return value;
}

// Sweeps alone need about 30 / (1 - discount) rounds. Evaluating the greedy policy exactly after
// every few of them jumps to their limit, so the cost hardly depends on the discount.
Plan value_iteration(const Mdp& mdp) {
  if (mdp.discount() == 1) return plan_undiscounted(mdp);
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
