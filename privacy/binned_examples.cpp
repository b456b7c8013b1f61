#include "privacy/binned_examples.h"

#include <algorithm>

#include "core/stop_scope.h"

namespace tacit {
namespace {

// Each lies between two distinct values. A value that many share, such as 0, has a bin to itself.
std::vector<double> quantile_edges(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t bins = std::clamp<std::size_t>(values.size() / 4, 2, BinnedExamples::kMostBins);
  const std::size_t share = (values.size() + bins - 1) / bins;
  std::vector<double> edges;
  std::size_t opened = 0;
  for (std::size_t i = 1; i < values.size() && edges.size() + 1 < BinnedExamples::kMostBins; ++i) {
    if (values[i] == values[i - 1]) continue;
    const bool begins_common = i + share <= values.size() && values[i + share - 1] == values[i];
    if (i - opened < share && !begins_common) continue;
    edges.push_back(values[i - 1] + (values[i] - values[i - 1]) / 2);
    opened = i;
  }
  return edges;
}

// Without branches, which no processor could predict here.
std::uint8_t bin_among(const std::vector<double>& edges, double value) {
  std::size_t below = 0;
  for (std::size_t left = edges.size(); left > 0; left /= 2)
    below += edges[below + (left - 1) / 2] < value ? (left + 1) / 2 : 0;
  return static_cast<std::uint8_t>(below);
}

}  // namespace

BinnedExamples::BinnedExamples(const std::array<std::vector<double>, 2>& classes,
                               std::size_t features)
    : counts_{classes[0].size() / features, classes[1].size() / features} {
  cells_.reserve(size() * features);
  std::vector<double> values;
  for (std::size_t feature = 0; feature < features; ++feature) {
    stop_if_requested();
    values.clear();
    for (const std::vector<double>& own : classes) {
      for (std::size_t i = feature; i < own.size(); i += features) values.push_back(own[i]);
    }
    edges_.push_back(quantile_edges(values));
    for (const double value : values) cells_.push_back(bin_among(edges_.back(), value));
  }
}

void BinnedExamples::place(std::span<const double> example,
                           std::vector<std::uint8_t>& placed) const {
  placed.resize(features());
  for (std::size_t i = 0; i < features(); ++i) placed[i] = bin_among(edges_[i], example[i]);
}

}  // namespace tacit
