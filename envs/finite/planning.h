// Exact solutions of a finite MDP: policy evaluation and value iteration.
#pragma once

#include <vector>

#include "envs/finite/mdp.h"

namespace tacit {

// Both are [state][action]. Uniform play is over the actions that each state has.
std::vector<double> sure_probabilities(const Mdp& mdp, const Policy& policy);
std::vector<double> uniform_probabilities(const Mdp& mdp);

// Of a table of [state][action], the first of each state's highest.
Policy best_actions(const std::vector<double>& table, int actions);

// Values per state, by a solve of the Bellman equation. With a discount of 1 they stay finite:
// where the policy can never end, it is discounted very slightly.
std::vector<double> evaluate_policy(const Mdp& mdp, const Policy& policy);
// `probabilities` is [state][action].
std::vector<double> evaluate_mixed_policy(const Mdp& mdp, const std::vector<double>& probabilities);
std::vector<double> evaluate_uniform_policy(const Mdp& mdp);

// From the start. With a discount of 1 it is infinite if the policy may go on paying for ever.
double expected_return(const Mdp& mdp, const std::vector<double>& probabilities);

// The expected value of the start distribution.
double start_value(const Mdp& mdp, const std::vector<double>& values);

// One step of look-ahead from `values`. It is 0 in a terminal state, and minus infinity for an
// action that another state lacks.
double action_value(const Mdp& mdp, const std::vector<double>& values, int state, int action);

// The same for every state and action, as [state][action].
std::vector<double> q_table(const Mdp& mdp, const std::vector<double>& values);

// Gives a table of [state][action] minus infinity for the actions that states lack.
std::vector<double> with_gaps_barred(const Mdp& mdp, std::vector<double> table);

// For each start, which is a weight per state: the discounted visits that each state then gets.
std::vector<std::vector<double>> discounted_visits(const Mdp& mdp, const Policy& policy,
                                                   const std::vector<std::vector<double>>& starts);

struct Plan {
  Policy policy;  // With a discount below 1, the lowest action among those that tie.
  std::vector<double> values;
  // With a discount of 1: a state from which a loop gains without end, if there is one. No policy
  // is then the best, and this is a good one among those that end.
  int unbounded_state = -1;
};

// Differences below this are rounding, and must not choose between actions.
double tie_tolerance(const std::vector<double>& values);

// With a discount of 1, every state must be able to reach an ending.
Plan value_iteration(const Mdp& mdp);

}  // namespace tacit
