#include "envs/finite/bellman_solver.h"

#include <cmath>
#include <stdexcept>

#include <Eigen/IterativeLinearSolvers>

#include "core/stop_scope.h"

namespace tacit {
namespace {

// Up to here, factors are quick in any world.
constexpr int kFewStates = 200;

// The state itself, if it leads to no other.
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

bool is_worth_factorising(const RowMatrix& matrix, Solves solves) {
  const auto states = static_cast<double>(matrix.rows());
  return states <= kFewStates || factors_are_quicker(solves, states, factor_work(matrix));
}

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

bool factors_are_quicker(Solves solves, double states, double work, double forming_work) {
  // Where most states lie a few moves apart, the factors are dense and iteration ends at once.
  const bool is_well_connected = states > kFewStates && work > states * states * states / 50;
  return work + forming_work <= 1e5 * states && (solves == Solves::kMany || !is_well_connected);
}

// Tries ever dearer ways: plain iteration, then a BellmanSolver, then factors at any cost.
std::vector<std::vector<double>> solve_to_rounding(const RowMatrix& matrix,
                                                   std::span<const std::vector<double>> rights) {
  // In a large system, plain iteration often ends before the factors' work could be estimated.
  const bool is_large = matrix.rows() > 1500 || matrix.nonZeros() > 20'000;
  bool tries_plain = is_large || !is_worth_factorising(matrix, Solves::kFew);
  std::optional<BellmanSolver> solver;
  std::vector<std::vector<double>> solutions;
  for (const std::vector<double>& given : rights) {
    stop_if_requested();
    const Eigen::VectorXd right = Eigen::Map<const Eigen::VectorXd>(given.data(), matrix.rows());
    Eigen::VectorXd values;
    const auto is_within = [&](double share) {
      return (matrix * values - right).norm() <= share * values.norm();
    };
    if (tries_plain) {
      Eigen::BiCGSTAB<RowMatrix> iteration(matrix);
      values = iteration.setMaxIterations(400).setTolerance(1e-15).solve(right);
    }
    if (!tries_plain || !is_within(2e-15)) {
      if (!solver) solver.emplace(matrix);
      values = solver->solve(right, 1e-15);
      if (tries_plain && !is_within(1e-13)) {
        tries_plain = false;
        solver->factorise(matrix);
        values = solver->solve(right, 0);
      }
    }
    solutions.emplace_back(values.begin(), values.end());
  }
  return solutions;
}

BellmanSolver::BellmanSolver(const RowMatrix& matrix) {
  if (is_worth_factorising(matrix, Solves::kMany)) {
    factorise(matrix);
    return;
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

void BellmanSolver::factorise(const RowMatrix& matrix) {
  if (factors_.emplace(matrix).info() != Eigen::Success)
    throw std::runtime_error("policy evaluation is singular");
}

}  // namespace tacit
