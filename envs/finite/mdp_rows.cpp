#include "envs/finite/mdp_rows.h"

#include <algorithm>
#include <cmath>

#include <Eigen/SparseCore>

namespace tacit {

MdpRows::MdpRows(const Mdp& mdp) : row_starts{0}, rewards(mdp.expected_rewards()) {
  for (int row = 0; row < std::ssize(rewards); ++row) {
    for (const Successor& outcome : mdp.outcomes(row)) {
      next.push_back(outcome.next);
      probabilities.push_back(outcome.probability);
    }
    row_starts.push_back(static_cast<std::int32_t>(next.size()));
  }
}

// Power iteration alone approaches the norm from below, which would give too little noise. For a
// matrix M without negative entries and any positive x, max (Mx / x) is an upper bound on its
// largest eigenvalue (Collatz and Wielandt), and the iteration tightens that.
double MdpRows::spectral_norm(int states) const {
  constexpr int kMaxRounds = 2000;
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> matrix(
      static_cast<Eigen::Index>(rewards.size()), states, static_cast<Eigen::Index>(next.size()),
      row_starts.data(), next.data(), probabilities.data());
  Eigen::VectorXd guess = Eigen::VectorXd::Ones(states);
  double upper = HUGE_VAL;
  for (int round = 0; round < kMaxRounds; ++round) {
    const Eigen::VectorXd rows = matrix * guess;
    const Eigen::VectorXd image = matrix.transpose() * rows;
    upper = std::min(upper, image.cwiseQuotient(guess).maxCoeff());
    if (upper <= (1 + 1e-9) * rows.squaredNorm() / guess.squaredNorm()) break;
    guess = (image / image.maxCoeff()).cwiseMax(1e-100);
  }
  return std::sqrt(upper);
}

}  // namespace tacit
