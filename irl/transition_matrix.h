// An MDP's dynamics for Eigen: a row per state and action, and a column per next state.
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

}  // namespace tacit
