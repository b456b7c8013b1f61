#include "privacy/rank_regression.h"

#include <cmath>
#include <utility>

#include "core/stop_scope.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

// The middle rank of each bin, with mean 0 and variance 1 over the examples.
auto standard_ranks(const BinnedExamples& examples, std::size_t feature) {
  std::array<double, BinnedExamples::kMostBins> shares{};
  const std::span column = examples.column(feature);
  for (std::size_t i = 0; i < column.size(); ++i)
    shares[column[i]] += examples.weight(i) / static_cast<double>(column.size());
  std::array<float, BinnedExamples::kMostBins> ranks{};
  if (examples.bins(feature) == 1) return ranks;
  double below = 0;
  double variance = 0;
  for (int bin = 0; bin < examples.bins(feature); ++bin) {
    ranks[bin] = static_cast<float>(below + shares[bin] / 2 - 0.5);
    variance += shares[bin] * ranks[bin] * ranks[bin];
    below += shares[bin];
  }
  for (float& rank : ranks) rank /= static_cast<float>(std::sqrt(variance) + 1e-9);
  return ranks;
}

}  // namespace

// By conjugate gradients, which never form a matrix of features by features.
RankRegression::RankRegression(const BinnedExamples& examples) {
  constexpr int kIterations = 16;
  const std::size_t features = examples.features();
  const double ridge = 2.0 * static_cast<double>(features);
  for (std::size_t feature = 0; feature < features; ++feature)
    terms_.push_back(standard_ranks(examples, feature));
  const auto onto_features = [&](std::vector<double> by_example) {
    for (std::size_t i = 0; i < by_example.size(); ++i) by_example[i] *= examples.weight(i);
    std::vector<double> sums;
    for (std::size_t feature = 0; feature < features; ++feature) {
      const std::span column = examples.column(feature);
      double sum = 0;
      for (std::size_t i = 0; i < column.size(); ++i)
        sum += terms_[feature][column[i]] * by_example[i];
      sums.push_back(sum);
    }
    return sums;
  };
  const auto onto_examples = [&](const std::vector<double>& by_feature) {
    std::vector<double> sums(examples.size());
    for (std::size_t feature = 0; feature < features; ++feature) {
      const std::span column = examples.column(feature);
      const double factor = by_feature[feature];
      for (std::size_t i = 0; i < column.size(); ++i)
        sums[i] += terms_[feature][column[i]] * factor;
    }
    return sums;
  };

  std::vector<double> classes;
  for (std::size_t i = 0; i < examples.size(); ++i)
    classes.push_back(examples.is_second_class(i) ? 1 : -1);
  std::vector<double> weights(features);
  std::vector<double> residual = onto_features(classes);
  std::vector<double> direction = residual;
  double error = dot_product(residual, residual);
  for (int iteration = 0; iteration < kIterations && error > 1e-12; ++iteration) {
    stop_if_requested();
    std::vector<double> image = onto_features(onto_examples(direction));
    for (std::size_t i = 0; i < features; ++i) image[i] += ridge * direction[i];
    const double step = error / dot_product(direction, image);
    for (std::size_t i = 0; i < features; ++i) {
      weights[i] += step * direction[i];
      residual[i] -= step * image[i];
    }
    const double earlier_error = std::exchange(error, dot_product(residual, residual));
    for (std::size_t i = 0; i < features; ++i)
      direction[i] = residual[i] + error / earlier_error * direction[i];
  }
  for (std::size_t feature = 0; feature < features; ++feature) {
    for (float& term : terms_[feature]) term *= static_cast<float>(weights[feature]);
  }
}

double RankRegression::score(std::span<const std::uint8_t> placed) const {
  double sum = 0;
  for (std::size_t feature = 0; feature < terms_.size(); ++feature)
    sum += terms_[feature][placed[feature]];
  return sum;
}

}  // namespace tacit
