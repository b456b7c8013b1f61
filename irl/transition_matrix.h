// An MDP's dynamics for Eigen: a row per state and action, and a column per next state. And
// what a policy makes of them.
#pragma once

#include "envs/finite/bellman_solver.h"
#include "envs/finite/mdp_rows.h"

namespace tacit {

inline RowMatrix transition_matrix(const Mdp& mdp) {
  const MdpRows rows(mdp);
  return Eigen::Map<const RowMatrix>(static_cast<Eigen::Index>(rows.rewards.size()), mdp.states(),
                                     static_cast<Eigen::Index>(rows.next.size()),
                                     rows.row_starts.data(), rows.next.data(),
                                     rows.probabilities.data());
}

// From a table of [state][action] to each state's mean under these probabilities. Its pattern is
// that of all the actions that states have, or with `drops_zeros` of those that are taken.
inline RowMatrix mixing_matrix(const Mdp& mdp, const Eigen::VectorXd& probabilities,
                               bool drops_zeros = false) {
  std::vector<Eigen::Triplet<double>> entries;
  for (const int row : mdp.offered_rows()) {
    if (probabilities[row] > 0 || !drops_zeros)
      entries.emplace_back(row / mdp.actions(), row, probabilities[row]);
  }
  RowMatrix mixing(mdp.states(), probabilities.size());
  mixing.setFromTriplets(entries.begin(), entries.end());
  return mixing;
}

// I - discount P, for the moves P from state to state.
inline RowMatrix bellman_matrix(const RowMatrix& moves, double discount) {
  RowMatrix identity(moves.rows(), moves.rows());
  identity.setIdentity();
  return identity - discount * moves;
}

// Evaluates one policy under any number of rewards. It refers to `moves`.
class PolicyEvaluator {
 public:
  PolicyEvaluator(const Mdp& mdp, const RowMatrix& moves, const Eigen::VectorXd& probabilities)
      : moves_(moves),
        discount_(mdp.damped_discount()),
        mixing_(mixing_matrix(mdp, probabilities, true)),
        solver_(bellman_matrix(mixing_ * moves, discount_)) {}

  // What each action's Q-value holds beyond its own reward.
  Eigen::VectorXd later(const Eigen::VectorXd& table, double tolerance) const {
    return discount_ * (moves_ * solver_.solve(mixing_ * table, tolerance));
  }

 private:
  const RowMatrix& moves_;
  double discount_;
  RowMatrix mixing_;
  BellmanSolver solver_;
};

}  // namespace tacit
