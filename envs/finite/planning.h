// Exact solutions of a finite MDP: policy evaluation and value iteration.
#pragma once

#include <vector>

#include "envs/finite/mdp.h"

namespace tacit {

// Values per state, by a sparse solve of the Bellman equation.
std::vector<double> evaluate_policy(const Mdp& mdp, const Policy& policy);
// `chances` is [state][action].
std::vector<double> evaluate_mixed_policy(const Mdp& mdp, const std::vector<double>& chances);
std::vector<double> evaluate_uniform_policy(const Mdp& mdp);

// The expected value of the start distribution.
double start_value(const Mdp& mdp, const std::vector<double>& values);

// One step of look-ahead from `values`.
double action_value(const Mdp& mdp, const std::vector<double>& values, int state, int action);

// The same for every state and action, as [state][action].
std::vector<double> q_table(const Mdp& mdp, const std::vector<double>& values);

// For each start, which is a weight per state: the discounted visits that each state then gets.
std::vector<std::vector<double>> discounted_visits(const Mdp& mdp, const Policy& policy,
                                                   const std::vector<std::vector<double>>& starts);

struct Plan {
  Policy policy;  // The lowest action among those that tie.
  std::vector<double> values;
};

Plan value_iteration(const Mdp& mdp);

}  // namespace tacit
