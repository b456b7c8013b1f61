// Examples of two classes, with each feature replaced by the number of its quantile. Classifiers on
// these need no scaling, and are not thrown by a heavy tail.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tacit {

class BinnedExamples {
 public:
  static constexpr int kMostBins = 64;

  // Each class's examples are [example][feature]. Each class needs one.
  BinnedExamples(const std::array<std::vector<double>, 2>& classes, std::size_t features);

  std::size_t size() const { return counts_[0] + counts_[1]; }
  std::size_t features() const { return edges_.size(); }
  int bins(std::size_t feature) const { return static_cast<int>(edges_[feature].size()) + 1; }
  // The first class comes first.
  std::span<const std::uint8_t> column(std::size_t feature) const {
    return std::span(cells_).subspan(feature * size(), size());
  }
  bool is_second_class(std::size_t example) const { return example >= counts_[0]; }
  // Both classes weigh the same, and the mean weight is 1.
  double weight(std::size_t example) const {
    return 0.5 * static_cast<double>(size()) /
           static_cast<double>(counts_[is_second_class(example) ? 1 : 0]);
  }

  // The bins of another example.
  void place(std::span<const double> example, std::vector<std::uint8_t>& placed) const;

 private:
  std::array<std::size_t, 2> counts_;
  std::vector<std::vector<double>> edges_;
  std::vector<std::uint8_t> cells_;
};

}  // namespace tacit
