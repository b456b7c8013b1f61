// Exact solutions of a finite MDP: policy evaluation and value iteration.
#pragma once

#include <vector>

#include "envs/mdp.h"

namespace tacit {

// Values per state, by a sparse solve of the Bellman equation.
std::vector<double> evaluate_policy(const Mdp& mdp, const Policy& policy);
std::vector<double> evaluate_uniform_policy(const Mdp& mdp);

// The expected value of the start distribution.
double start_value(const Mdp& mdp, const std::vector<double>& values);

// One step of look-ahead from `values`.
double action_value(const Mdp& mdp, const std::vector<double>& values, int state, int action);

struct Plan {
  Policy policy;  // The lowest action among those that tie.
  std::vector<double> values;
};

Plan value_iteration(const Mdp& mdp);

}  // namespace tacit
