#include "host/eavesdrop/lengths.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "privacy/auc.h"

namespace tacit {
namespace {

using SortedLengths = std::array<std::vector<std::size_t>, 2>;

// By Kolmogorov and Smirnov's test, at 0.001. Cutting on less would remove the endings from one of
// two like files, and so make a difference where there was none.
bool lengths_differ(const SortedLengths& lengths) {
  double gap = 0;
  const auto share_up_to = [&](int side, std::size_t length) {
    const std::vector<std::size_t>& own = lengths[side];
    return static_cast<double>(std::upper_bound(own.begin(), own.end(), length) - own.begin()) /
           static_cast<double>(own.size());
  };
  for (const std::vector<std::size_t>& side : lengths) {
    for (const std::size_t length : side)
      gap = std::max(gap, std::abs(share_up_to(0, length) - share_up_to(1, length)));
  }
  return gap == 1 || gap > 1.95 * std::sqrt(1.0 / static_cast<double>(lengths[0].size()) +
                                            1.0 / static_cast<double>(lengths[1].size()));
}

void cut_to_ranks(Trajectories& file, const std::vector<std::size_t>& others) {
  std::vector<std::vector<std::size_t>*> order;
  for (Trajectories::Episode& episode : file.episodes) order.push_back(&episode.transitions);
  std::stable_sort(order.begin(), order.end(),
                   [](const auto* a, const auto* b) { return a->size() < b->size(); });
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const std::size_t other = others[(2 * rank + 1) * others.size() / (2 * order.size())];
    order[rank]->resize(std::min(order[rank]->size(), other));
  }
}

}  // namespace

Lengths equalise_lengths(Comparison& comparison) {
  SortedLengths lengths;
  Samples samples;
  Lengths measured{};
  for (const int side : {0, 1}) {
    for (const Unit& unit : units_of(comparison.files[side])) {
      std::vector<float>& own = samples[side].emplace_back();
      for (const Trajectories::Episode* episode : unit) {
        lengths[side].push_back(episode->transitions.size());
        own.push_back(static_cast<float>(episode->transitions.size()));
      }
    }
    std::sort(lengths[side].begin(), lengths[side].end());
    measured.median_steps[side] = static_cast<double>(lengths[side][lengths[side].size() / 2] + 1);
  }
  measured.auc = area_under_curve(samples);
  if (!lengths_differ(lengths)) return measured;
  for (const int side : {0, 1}) cut_to_ranks(comparison.files[side], lengths[1 - side]);
  comparison.notes.push_back(fmt::format(
      "The episodes differ in length, with medians of {} and {} steps, so the classifier sees "
      "equally long parts. If it is the agents that end their episodes, the length gives them away "
      "too: alone it has an AUC of {:.2f}, where chance is 0.5.",
      measured.median_steps[0], measured.median_steps[1], measured.auc.value));
  return measured;
}

}  // namespace tacit
