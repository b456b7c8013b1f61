#include "host/eavesdrop/grid_kl.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "irl/baseline.h"
#include "privacy/histogram_kl.h"

namespace tacit {

GridKl grid_kl(const Comparison& comparison) {
  constexpr int kDeals = 8;
  const auto& files = comparison.files;
  // The paper's, for v and then x.
  constexpr std::array kBins = {25, 20};
  const std::size_t variables = files[0].variables.size();
  if (variables > kBins.size()) {
    return {
        NAN, NAN,
        fmt::format("{} state variables make too many cells, over 20^{} pairs, for counts to fill",
                    variables, 2 * variables)};
  }
  if (std::count(comparison.wanders.begin(), comparison.wanders.end(), true) > 0)
    return {NAN, NAN, "it compares levels, and these wander"};
  std::array low = {HUGE_VAL, HUGE_VAL};
  std::array high = {-HUGE_VAL, -HUGE_VAL};
  const auto each_transition = [&](auto visit) {
    std::size_t number = 0;
    for (const Episodes& file : files) {
      for (const Unit& unit : units_of(file)) {
        for (const Trajectories::Episode* episode : unit) {
          for (const std::size_t row : episode->transitions) visit(number, file.row(row));
        }
        ++number;
      }
    }
  };
  each_transition([&](std::size_t /*unit*/, const double* states) {
    for (std::size_t i = 0; i < 2 * variables; ++i) {
      low[i % variables] = std::min(low[i % variables], states[i]);
      high[i % variables] = std::max(high[i % variables], states[i]);
    }
  });
  const auto cell_of = [&](const double* state) {
    int cell = 0;
    for (std::size_t i = 0; i < variables; ++i) {
      const double share = high[i] > low[i] ? (state[i] - low[i]) / (high[i] - low[i]) : 0;
      cell = cell * kBins[i] + std::min(static_cast<int>(share * kBins[i]), kBins[i] - 1);
    }
    return cell;
  };
  const int cells = variables == 1 ? kBins[0] : kBins[0] * kBins[1];
  std::vector<std::vector<int>> moves;  // By unit, with the reference's first.
  each_transition([&](std::size_t unit, const double* states) {
    moves.resize(unit + 1);
    moves[unit].push_back(cell_of(states) * cells + cell_of(states + variables));
  });
  const auto count = [&](std::span<const std::size_t> units) {
    std::vector<std::int32_t> dense(static_cast<std::size_t>(cells) * cells);
    for (const std::size_t unit : units) {
      for (const int move : moves[unit]) ++dense[move];
    }
    Histogram histogram;
    for (int key = 0; key < cells * cells; ++key) {
      if (dense[key] == 0) continue;
      histogram.keys.push_back(key);
      histogram.counts.push_back(dense[key]);
    }
    return histogram;
  };
  std::vector<std::size_t> order(moves.size());
  std::iota(order.begin(), order.end(), 0);
  const std::size_t of_reference = units_of(files[0]).size();
  const auto estimate = [&] {
    return histogram_kl(count(std::span(order).subspan(of_reference)),
                        count(std::span(order).first(of_reference)), cells);
  };
  GridKl kl{estimate(), 0};
  for (int deal = 0; deal < kDeals; ++deal) {
    shuffle_values(std::span(order), {{}, Purpose::kShuffle, deal});
    kl.baseline += estimate() / kDeals;
  }
  return kl;
}

}  // namespace tacit
