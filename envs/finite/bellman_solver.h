// Solves one system (I - discount P) v = r, for any number of rewards.
//
// Exact factors are quick on chains and grids, and fill in where a world is well connected. There
// iteration takes over, with a sweep along the likeliest moves in each step, since plain iteration
// crawls where moves are almost sure.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <Eigen/SparseCore>
#include <Eigen/SparseLU>

namespace tacit {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

// Roughly the operations that factorising a matrix of this pattern takes.
double factor_work(const RowMatrix& matrix);

// How many right-hand sides one matrix serves. Many repay dearer factors.
enum class Solves { kFew, kMany };

// The one choice between factorising a system and iterating on it. `work` is from factor_work, and
// `forming_work` is that of forming the matrix, where iteration would not need to.
bool factors_are_quicker(Solves solves, double states, double work, double forming_work = 0);

// A few right-hand sides, each to rounding.
std::vector<std::vector<double>> solve_to_rounding(const RowMatrix& matrix,
                                                   std::span<const std::vector<double>> rights);

class BellmanSolver {
 public:
  explicit BellmanSolver(const RowMatrix& matrix);

  // Safe on any thread. An iteration stops at this relative residual, or after some hundreds of
  // steps.
  Eigen::VectorXd solve(const Eigen::VectorXd& right, double tolerance) const;
  // For where iteration falls short. `matrix` is the constructor's.
  void factorise(const RowMatrix& matrix);

 private:
  std::optional<Eigen::SparseLU<Eigen::SparseMatrix<double>>> factors_;
  Eigen::PermutationMatrix<Eigen::Dynamic> places_;
  RowMatrix ordered_, lower_;
};

}  // namespace tacit
