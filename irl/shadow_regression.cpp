#include "irl/shadow_regression.h"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "core/stop_scope.h"

namespace tacit {
namespace {

// Empty if all shadows look alike.
std::vector<float> squared_distances(const PolicyView& view) {
  const auto count = std::ssize(view.policies);
  const auto width = std::ssize(view.policies.front());
  Eigen::MatrixXf numbers(width, count);
  for (Eigen::Index i = 0; i < width; ++i) {
    double mean = 0;
    double variance = 0;
    for (int j = 0; j + 1 < count; ++j) mean += view.policies[j][i];
    mean /= count - 1;
    for (int j = 0; j + 1 < count; ++j) variance += std::pow(view.policies[j][i] - mean, 2);
    const double gain = view.has_one_unit ? 1 : variance > 0 ? 1 / std::sqrt(variance) : 0;
    for (int j = 0; j < count; ++j)
      numbers(i, j) =
          static_cast<float>(std::clamp((view.policies[j][i] - mean) * gain, -1e12, 1e12));
  }
  std::vector<float> distances(count * count);
  double total = 0;
  for (int i = 0; i < count; ++i) {
    stop_if_requested();
    for (int j = 0; j < i; ++j) {
      const float distance = (numbers.col(i) - numbers.col(j)).squaredNorm();
      distances[i * count + j] = distances[j * count + i] = distance;
      if (i + 1 < count) total += distance;
    }
  }
  if (!(total > 0)) return {};
  const double mean = 2 * total / static_cast<double>((count - 1) * (count - 2));
  for (float& distance : distances) distance = static_cast<float>(distance / mean);
  return distances;
}

struct RidgeChoice {
  const std::vector<float>* distances = nullptr;
  std::size_t policies = 0;
  double width = 1, ridge = 1;

  Eigen::MatrixXd kernel(std::span<const int> rows, std::span<const int> columns) const {
    Eigen::MatrixXd values(rows.size(), columns.size());
    for (Eigen::Index j = 0; j < values.cols(); ++j) {
      for (Eigen::Index i = 0; i < values.rows(); ++i)
        values(i, j) = std::exp(-(*distances)[columns[j] * policies + rows[i]] / width);
    }
    return values;
  }

  // A wide kernel varies little, so the ridge is in units of what it does vary by.
  Eigen::MatrixXd solve(Eigen::MatrixXd kernel, const Eigen::MatrixXd& right) const {
    kernel.diagonal().array() += ridge * -std::expm1(-1 / width);
    return kernel.llt().solve(right);
  }
};

Eigen::MatrixXd centred_targets(const std::vector<double>& targets, std::span<const int> shadows) {
  Eigen::MatrixXd centred(shadows.size(), 1);
  for (Eigen::Index i = 0; i < centred.rows(); ++i) centred(i) = targets[shadows[i]] - 0.5;
  return centred;
}

}  // namespace

ShadowRegression::ShadowRegression(std::span<const PolicyView> views)
    : policies_(views.front().policies.size()) {
  for (const PolicyView& view : views) {
    if (std::vector<float> own = squared_distances(view); !own.empty())
      distances_.push_back({view.name, std::move(own)});
  }
  if (distances_.size() < 2) return;
  Distances all{"all", std::vector<float>(policies_ * policies_)};
  for (const Distances& own : distances_) {
    for (std::size_t i = 0; i < own.values.size(); ++i)
      all.values[i] += own.values[i] / static_cast<float>(distances_.size());
  }
  distances_.push_back(std::move(all));
}

std::vector<ShadowRegression::Guesses> ShadowRegression::guess(
    const std::vector<std::vector<double>>& targets, std::span<const int> known,
    std::span<const int> asked) const {
  constexpr std::size_t kMostToChooseBy = 128;
  const std::span<const int> some = known.first(std::min(known.size(), kMostToChooseBy));
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(std::ssize(some), std::ssize(some));
  std::vector<Guesses> guesses(targets.size(), {std::vector(asked.size(), 0.5), "nothing"});
  std::vector<RidgeChoice> best(targets.size());
  std::vector<double> least(targets.size(), HUGE_VAL);
  for (const Distances& own : distances_) {
    for (const double width : {0.5, 2.0, 16.0}) {
      stop_if_requested();
      RidgeChoice choice{&own.values, policies_, width};
      const Eigen::MatrixXd kernel = choice.kernel(some, some);
      for (const double ridge : {0.003, 0.03, 0.3, 3.0, 100.0}) {
        choice.ridge = ridge;
        const Eigen::MatrixXd inverse = choice.solve(kernel, identity);
        for (std::size_t i = 0; i < targets.size(); ++i) {
          const Eigen::VectorXd pull = inverse.lazyProduct(centred_targets(targets[i], some));
          const double error = pull.cwiseQuotient(inverse.diagonal()).squaredNorm();
          if (!(error < least[i])) continue;
          least[i] = error;
          best[i] = choice;
          guesses[i].view = own.view;
        }
      }
    }
  }
  for (std::size_t i = 0; i < targets.size() && best[i].distances != nullptr; ++i) {
    stop_if_requested();
    const Eigen::MatrixXd weights =
        best[i].solve(best[i].kernel(known, known), centred_targets(targets[i], known));
    const Eigen::MatrixXd likeness = best[i].kernel(known, asked);
    for (Eigen::Index j = 0; j < likeness.cols(); ++j)
      guesses[i].values[j] = std::clamp(0.5 + likeness.col(j).dot(weights.col(0)), 0.0, 1.0);
  }
  return guesses;
}

}  // namespace tacit
