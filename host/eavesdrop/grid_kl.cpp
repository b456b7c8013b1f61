#include "host/eavesdrop/grid_kl.h"

#include <algorithm>

#include <fmt/format.h>

#include "privacy/histogram_kl.h"

namespace tacit {

GridKl grid_kl(const TwoFiles& files) {
  // The paper's, for v and then x.
  constexpr std::array kBins = {25, 20};
  const std::size_t variables = files[0].variables.size();
  if (variables > kBins.size()) {
    return {
        NAN, NAN,
        fmt::format("{} state variables make too many cells, over 20^{} pairs, for counts to fill",
                    variables, 2 * variables)};
  }
  std::array low = {HUGE_VAL, HUGE_VAL};
  std::array high = {-HUGE_VAL, -HUGE_VAL};
  for (const Trajectories& file : files) {
    for (std::size_t i = 0; i < file.values.size(); ++i) {
      low[i % variables] = std::min(low[i % variables], file.values[i]);
      high[i % variables] = std::max(high[i % variables], file.values[i]);
    }
  }
  const auto cell_of = [&](const double* state) {
    int cell = 0;
    for (std::size_t i = 0; i < variables; ++i) {
      const double share = high[i] > low[i] ? (state[i] - low[i]) / (high[i] - low[i]) : 0;
      cell = cell * kBins[i] + std::min(static_cast<int>(share * kBins[i]), kBins[i] - 1);
    }
    return cell;
  };
  const int cells = variables == 1 ? kBins[0] : kBins[0] * kBins[1];
  const auto count = [&](const Trajectories& file, std::size_t first, std::size_t stride) {
    std::vector<std::int32_t> dense(static_cast<std::size_t>(cells) * cells);
    for (std::size_t episode = first; episode < file.episodes.size(); episode += stride) {
      for (const std::size_t row : file.episodes[episode].transitions) {
        ++dense[cell_of(file.row(row)) * cells + cell_of(file.row(row + 1))];
      }
    }
    Histogram histogram;
    for (int key = 0; key < cells * cells; ++key) {
      if (dense[key] == 0) continue;
      histogram.keys.push_back(key);
      histogram.counts.push_back(dense[key]);
    }
    return histogram;
  };
  return {histogram_kl(count(files[1], 0, 1), count(files[0], 0, 1), cells),
          histogram_kl(count(files[0], 1, 2), count(files[0], 0, 2), cells)};
}

}  // namespace tacit
