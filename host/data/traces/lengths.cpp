#include "host/data/traces/lengths.h"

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

std::vector<Trajectories::Episode*> by_length(std::vector<Trajectories::Episode>& episodes) {
  std::vector<Trajectories::Episode*> order;
  for (Trajectories::Episode& episode : episodes) order.push_back(&episode);
  std::stable_sort(order.begin(), order.end(), [](const auto* a, const auto* b) {
    return a->transitions.size() < b->transitions.size();
  });
  return order;
}

// The transitions of an episode at times when its partner has one too. Gaps then say nothing.
std::vector<std::size_t> at_shared_times(const Trajectories& file, const Trajectories::Episode& own,
                                         const Trajectories& other_file,
                                         const Trajectories::Episode& partner) {
  std::vector<std::size_t> shared;
  auto next = partner.transitions.begin();
  for (const std::size_t row : own.transitions) {
    const double time = file.times[row] - own.start;
    const double slack = (file.times[row + 1] - file.times[row]) / 2;
    const auto lead = [&] { return other_file.times[*next] - partner.start - time; };
    while (next != partner.transitions.end() && lead() < -slack) ++next;
    if (next == partner.transitions.end()) break;
    if (lead() > slack) continue;
    shared.push_back(row);
    ++next;
  }
  return shared;
}

void cut_to_ranks(Comparison& comparison) {
  auto& files = comparison.files;
  const std::array orders = {by_length(files[0].episodes), by_length(files[1].episodes)};
  std::array<std::vector<std::vector<std::size_t>>, 2> kept;
  for (const int side : {0, 1}) {
    const auto& others = orders[1 - side];
    for (std::size_t rank = 0; rank < orders[side].size(); ++rank) {
      const Trajectories::Episode& own = *orders[side][rank];
      const auto& partner = *others[(2 * rank + 1) * others.size() / (2 * orders[side].size())];
      std::vector<std::size_t>& rows =
          kept[side].emplace_back(at_shared_times(files[side], own, files[1 - side], partner));
      if (!rows.empty()) continue;
      rows = own.transitions;
      rows.resize(std::min(rows.size(), partner.transitions.size()));
    }
  }
  for (const int side : {0, 1}) {
    for (std::size_t rank = 0; rank < orders[side].size(); ++rank)
      orders[side][rank]->transitions = std::move(kept[side][rank]);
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
  cut_to_ranks(comparison);
  comparison.notes.push_back(fmt::format(
      "The episodes differ in length, with medians of {} and {} steps, so the classifier sees "
      "equally long parts. If it is the agents that end their episodes, the length gives them away "
      "too: alone it has an AUC of {:.2f}, where chance is 0.5.",
      measured.median_steps[0], measured.median_steps[1], measured.auc.value));
  return measured;
}

}  // namespace tacit
