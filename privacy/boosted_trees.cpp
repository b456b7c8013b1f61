#include "privacy/boosted_trees.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/stop_scope.h"

namespace tacit {

class BoostedTrees::Grower {
 public:
  explicit Grower(const BinnedExamples& examples)
      : examples_(examples), log_odds_(examples.size()), slopes_(examples.size()) {}

  // The next tree, on these features.
  Tree grow(std::span<const std::uint32_t> features) {
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      const float probability = 1 / (1 + std::exp(-log_odds_[i]));
      const auto weight = static_cast<float>(examples_.weight(i));
      slopes_[i] = {weight * ((examples_.is_second_class(i) ? 1.0F : 0.0F) - probability),
                    weight * probability * (1 - probability)};
    }
    Tree tree;
    nodes_.assign(slopes_.size(), 0);
    for (int width = 1; width < kLeaves; width *= 2) {
      stop_if_requested();
      const std::span forks = std::span(tree.forks).subspan(width, width);
      choose_forks(features, forks);
      for (std::size_t i = 0; i < nodes_.size(); ++i) {
        const Fork& fork = forks[nodes_[i]];
        nodes_[i] = 2 * nodes_[i] + (examples_.column(fork.feature)[i] > fork.last_left ? 1 : 0);
      }
    }
    const std::array<Slope, kLeaves> totals = totals_by_node();
    for (int leaf = 0; leaf < kLeaves; ++leaf) tree.leaves[leaf] = kRate * totals[leaf].step();
    for (std::size_t i = 0; i < nodes_.size(); ++i) log_odds_[i] += tree.leaves[nodes_[i]];
    return tree;
  }

 private:
  static constexpr float kRate = 0.15F;
  static constexpr float kRidge = 2;
  static constexpr float kLeastCurvature = 0.5F;  // On each side of a fork.

  // Of the log-likelihood, in the log-odds.
  struct Slope {
    float gradient = 0, curvature = 0;

    void operator+=(const Slope& other) {
      gradient += other.gradient;
      curvature += other.curvature;
    }
    float step() const { return gradient / (curvature + kRidge); }
    float gain() const { return gradient * step(); }
  };

  std::array<Slope, kLeaves> totals_by_node() const {
    std::array<Slope, kLeaves> totals;
    for (std::size_t i = 0; i < nodes_.size(); ++i) totals[nodes_[i]] += slopes_[i];
    return totals;
  }

  void choose_forks(std::span<const std::uint32_t> features, std::span<Fork> forks) {
    const std::array<Slope, kLeaves> totals = totals_by_node();
    std::array<float, kLeaves> best_gains{};
    for (std::size_t node = 0; node < forks.size(); ++node) best_gains[node] = totals[node].gain();
    for (const std::uint32_t feature : features) {
      const int bins = examples_.bins(feature);
      const std::span column = examples_.column(feature);
      histograms_.assign(forks.size() * bins, {});
      for (std::size_t i = 0; i < column.size(); ++i)
        histograms_[nodes_[i] * bins + column[i]] += slopes_[i];
      for (std::size_t node = 0; node < forks.size(); ++node) {
        Slope left;
        for (int bin = 0; bin + 1 < bins; ++bin) {
          left += histograms_[node * bins + bin];
          const Slope right{totals[node].gradient - left.gradient,
                            totals[node].curvature - left.curvature};
          if (right.curvature < kLeastCurvature) break;
          const float gain = left.gain() + right.gain();
          if (gain <= best_gains[node] || left.curvature < kLeastCurvature) continue;
          best_gains[node] = gain;
          forks[node] = {feature, static_cast<std::uint8_t>(bin)};
        }
      }
    }
  }

  const BinnedExamples& examples_;
  std::vector<float> log_odds_;
  std::vector<Slope> slopes_, histograms_;
  std::vector<int> nodes_;  // Of each example, within the level that is being grown.
};

BoostedTrees::BoostedTrees(const BinnedExamples& examples, int trees, Key key) {
  std::vector<std::uint32_t> varying;
  for (std::uint32_t feature = 0; feature < examples.features(); ++feature) {
    if (examples.bins(feature) > 1) varying.push_back(feature);
  }
  const int count = static_cast<int>(varying.size());
  // With many examples, fewer features keep a tree's cost down.
  const int affordable = std::max(32, static_cast<int>(200'000 / examples.size()));
  const int seen = std::min(count, std::clamp(count / 5, 6, affordable));
  Grower grower(examples);
  for (int tree = 0; tree < trees; ++tree) {
    const Stream stream{key, Purpose::kShuffle, tree};
    for (int i = 0; i < seen; ++i)
      std::swap(varying[i], varying[i + uniform_below(stream.draw(i).x, count - i)]);
    trees_.push_back(grower.grow(std::span(varying).first(seen)));
  }
}

double BoostedTrees::score(std::span<const std::uint8_t> placed) const {
  double sum = 0;
  for (const Tree& tree : trees_) {
    int node = 1;
    for (int depth = 0; depth < kDepth; ++depth)
      node = 2 * node + (placed[tree.forks[node].feature] > tree.forks[node].last_left ? 1 : 0);
    sum += tree.leaves[node - kLeaves];
  }
  return sum;
}

}  // namespace tacit
