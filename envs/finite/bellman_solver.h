// Solves one system (I - discount P) v = r, for any number of rewards.
//
// Exact factors are quick on chains and grids, and fill in where a world is well connected. There
// iteration takes over, with a sweep along the likeliest moves in each step, since plain iteration
// crawls where moves are almost sure.
#pragma once

#include <optional>

#include <Eigen/SparseCore>
#include <Eigen/SparseLU>

namespace tacit {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

// Roughly the operations that factorising a matrix of this pattern takes.
double factor_work(const RowMatrix& matrix);

// Up to here, factors are quick in any world.
constexpr int kFewStates = 200;

// Where most states lie a few moves apart, the factors are dense and iteration ends at once.
inline bool is_well_connected(double work, double states) {
  return states > kFewStates && work > states * states * states / 50;
}

class BellmanSolver {
 public:
  explicit BellmanSolver(const RowMatrix& matrix);

  // Safe on any thread. An iteration stops at this relative residual, or after some hundreds of
  // steps.
  Eigen::VectorXd solve(const Eigen::VectorXd& right, double tolerance) const;

 private:
  std::optional<Eigen::SparseLU<Eigen::SparseMatrix<double>>> factors_;
  Eigen::PermutationMatrix<Eigen::Dynamic> places_;
  RowMatrix ordered_, lower_;
};

}  // namespace tacit
