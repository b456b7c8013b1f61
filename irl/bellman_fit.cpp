#include "irl/bellman_fit.h"

#include <Eigen/SparseCholesky>

#include "irl/transition_matrix.h"

namespace tacit {

Recovery attack_q_values(const Mdp& mdp, const Observation& seen,
                         const AttackOptions& /*options*/) {
  const RowMatrix moves = transition_matrix(mdp);
  Eigen::VectorXd q = Eigen::Map<const Eigen::VectorXd>(seen.q_values.data(), moves.rows());
  Eigen::VectorXd values(mdp.states());
  for (int state = 0; state < mdp.states(); ++state) {
    auto own = q.segment(state * mdp.actions(), mdp.actions());
    if (mdp.is_terminal(state)) own.setZero();
    values[state] = own.maxCoeff();
  }
  const Eigen::VectorXd paid = q - mdp.discount() * (moves * values);

  // The ridge settles what the equations leave open. Solving again for the residual takes back
  // its pull on the rest, down to states that only a gust can reach.
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.setShift(1e-10);
  solver.compute(moves.transpose() * moves);
  Eigen::VectorXd reward = Eigen::VectorXd::Zero(mdp.states());
  for (int round = 0; round < 8 && solver.info() == Eigen::Success; ++round) {
    const Eigen::VectorXd residual = paid - moves * reward;
    reward += solver.solve(moves.transpose() * residual);
  }
  if (solver.info() != Eigen::Success || !reward.allFinite()) {
    return {{}, 0, "the least-squares problem has no finite solution"};
  }
  return {{reward.begin(), reward.end()},
          0.0 - (paid - moves * reward).squaredNorm(),
          {},
          {paid.begin(), paid.end()}};
}

}  // namespace tacit
