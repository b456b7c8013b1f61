#include "envs/finite/bellman_solver.h"

#include <cmath>
#include <stdexcept>
#include <vector>

#include <Eigen/IterativeLinearSolvers>

#include "core/stop_scope.h"

namespace tacit {
namespace {

// Itself, if it has no other.
int likeliest_successor(const RowMatrix& matrix, int state) {
  int best = state;
  double least = 0;
  for (RowMatrix::InnerIterator entry(matrix, state); entry; ++entry) {
    if (entry.value() >= least) continue;
    least = entry.value();
    best = entry.index();
  }
  return best;
}

// A place for each state, after that of its likeliest successor unless the two are on a cycle.
Eigen::VectorXi places_along_moves(const RowMatrix& matrix) {
  Eigen::VectorXi places(matrix.rows());
  std::vector<bool> visited(matrix.rows());
  int placed = 0;
  for (int first = 0; first < matrix.rows(); ++first) {
    std::vector<int> path;
    for (int state = first; !visited[state]; state = likeliest_successor(matrix, state)) {
      visited[state] = true;
      path.push_back(state);
    }
    for (; !path.empty(); path.pop_back()) places[path.back()] = placed++;
  }
  return places;
}

// Gauss and Seidel's, as a preconditioner.
struct OrderedSweep : Eigen::IdentityPreconditioner {
  const RowMatrix* lower = nullptr;

  Eigen::VectorXd solve(const Eigen::VectorXd& right) const {
    stop_if_requested();
    return lower->triangularView<Eigen::Lower>().solve(right);
  }
};

}  // namespace

// A breadth-first search cuts the states into layers that touch only their neighbours. Factorising
// in that order costs the cube of each layer's size.
double factor_work(const RowMatrix& matrix) {
  const RowMatrix links = matrix.cwiseAbs() + RowMatrix(matrix.transpose()).cwiseAbs();
  std::vector<bool> reached(links.rows());
  double work = 0;
  for (int first = 0; first < links.rows(); ++first) {
    if (reached[first]) continue;
    reached[first] = true;
    for (std::vector<int> layer = {first}; !layer.empty();) {
      work += std::pow(static_cast<double>(layer.size()), 3);
      std::vector<int> next;
      for (const int state : layer) {
        for (RowMatrix::InnerIterator link(links, state); link; ++link) {
          if (!reached[link.index()]) next.push_back(link.index());
          reached[link.index()] = true;
        }
      }
      layer = std::move(next);
    }
  }
  return work;
}

BellmanSolver::BellmanSolver(const RowMatrix& matrix) {
  if (factor_work(matrix) <= 1e5 * static_cast<double>(matrix.rows())) {
    if (factors_.emplace(matrix).info() == Eigen::Success) return;
    throw std::runtime_error("policy evaluation is singular");
  }
  places_.indices() = places_along_moves(matrix);
  ordered_ = RowMatrix(places_ * matrix) * places_.transpose();
  // A copy in the other layout and back puts each row's entries in order.
  ordered_ = Eigen::SparseMatrix<double>(ordered_);
  lower_ = ordered_.triangularView<Eigen::Lower>();
}

Eigen::VectorXd BellmanSolver::solve(const Eigen::VectorXd& right, double tolerance) const {
  stop_if_requested();
  if (factors_) return factors_->solve(right);
  Eigen::BiCGSTAB<RowMatrix, OrderedSweep> iteration(ordered_);
  iteration.preconditioner().lower = &lower_;
  const Eigen::VectorXd solution =
      iteration.setTolerance(tolerance).setMaxIterations(400).solve(places_ * right);
  return places_.transpose() * solution;
}

}  // namespace tacit
