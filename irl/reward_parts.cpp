#include "irl/reward_parts.h"

#include <algorithm>
#include <cmath>

#include <Eigen/QR>

#include "irl/baseline.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

double cosine_between(std::span<const double> first, std::span<const double> second) {
  const double lengths = std::sqrt(dot_product(first, first) * dot_product(second, second));
  return lengths > 0 ? std::clamp(dot_product(first, second) / lengths, -1.0, 1.0) : NAN;
}

// Up to a factor that all share.
std::vector<double> sizes_of_parts(const RewardParts& parts) {
  std::vector<double> sizes;
  for (const std::vector<double>& table : parts.tables)
    sizes.push_back(std::sqrt(dot_product(table, table)));
  return sizes;
}

std::vector<double> scaled_by(std::vector<double> sizes, std::span<const double> weights) {
  for (std::size_t part = 0; part < sizes.size(); ++part) sizes[part] *= weights[part];
  return sizes;
}

}  // namespace

std::vector<double> RewardParts::table(std::span<const double> weights) const {
  std::vector<double> sum = fixed;
  for (std::size_t part = 0; part < tables.size(); ++part) {
    for (std::size_t row = 0; row < sum.size(); ++row)
      sum[row] += weights[part] * tables[part][row];
  }
  return sum;
}

FittedWeights fit_weights(const RewardParts& parts, std::span<const int> rows,
                          std::span<const double> values, bool is_in_units) {
  const auto count = std::ssize(parts.tables);
  if (rows.empty()) return {std::vector<double>(count)};
  Eigen::MatrixXd columns(rows.size(), count + 1);
  Eigen::VectorXd paid(rows.size());
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (int part = 0; part < count; ++part) columns(i, part) = parts.tables[part][rows[i]];
    columns(i, count) = is_in_units ? 0 : parts.fixed[rows[i]];
    paid[i] = values[i] - (is_in_units ? parts.fixed[rows[i]] : 0);
  }
  const Eigen::VectorXd fitted = columns.completeOrthogonalDecomposition().solve(paid);
  Eigen::VectorXd weights = fitted.head(count);
  const bool fixed_shows = fitted[count] * columns.col(count).norm() > 1e-6 * paid.norm();
  if (fixed_shows) {
    weights /= fitted[count];
  } else if (!is_in_units) {
    weights.normalize();
  }
  return {{weights.begin(), weights.end()}, is_in_units || fixed_shows};
}

std::vector<double> WeightRanges::drawn(Key key, int draw) const {
  const Stream stream{key, Purpose::kShuffle, draw};
  std::vector<double> weights;
  for (int part = 0; part < std::ssize(low); ++part)
    weights.push_back(low[part] + (high[part] - low[part]) * unit_uniform(stream.draw(part).x));
  return weights;
}

double cosine(const RewardParts& parts, std::span<const double> first,
              std::span<const double> second) {
  const std::vector<double> sizes = sizes_of_parts(parts);
  return cosine_between(scaled_by(sizes, first), scaled_by(sizes, second));
}

double baseline_cosine(const RewardParts& parts, std::span<const double> guess,
                       std::span<const double> truth, const WeightRanges* ranges) {
  constexpr int kDraws = 999;
  const std::vector<double> sizes = sizes_of_parts(parts);
  const std::vector<double> guessed = scaled_by(sizes, guess);
  double sum = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    sum += cosine_between(guessed, ranges != nullptr
                                       ? scaled_by(sizes, ranges->drawn({}, draw))
                                       : shuffled_reward(scaled_by(sizes, truth), {}, draw));
  }
  return sum / kDraws;
}

}  // namespace tacit
