#include "host/report/styles.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace tacit {

const char* Style::dash() const {
  constexpr std::array kDashes = {"none", "7 3", "2 2", "8 2 2 2"};
  return hollow ? "1 3" : kDashes.at(pattern % kDashes.size());
}

// A family shares a hue, which is one of Okabe and Ito's.
Style style_of(const std::string& name, std::size_t place) {
  struct Named {
    std::string_view name;
    const char* colour;
  };
  static constexpr auto kNamed = std::to_array<Named>({{"vi", "#00513b"},
                                                       {"vi-dp-bellman", "#6cc24a"},
                                                       {"vi-reward-noise", "#009e73"},
                                                       {"dqn", "#0b2e6b"},
                                                       {"dqn-dp-sgd", "#56b4e9"},
                                                       {"dqn-dp-shoe", "#7b61d9"},
                                                       {"dqn-dp-adam", "#0072b2"},
                                                       {"dqn-dp-fn", "#4f8f9c"},
                                                       {"ppo", "#7a2e00"},
                                                       {"ppo-dp-sgd", "#e69f00"},
                                                       {"ppo-dp-shoe", "#c81e3c"},
                                                       {"ppo-dp-adam", "#d55e00"},
                                                       {"actor-critic", "#6b2358"},
                                                       {"actor-critic-dp", "#cc79a7"},
                                                       {"next-state", "#332288"},
                                                       {"transition", "#999933"},
                                                       {"exact", "#aa4499"}});
  const auto* found = std::find_if(kNamed.begin(), kNamed.end(),
                                   [&](const Named& row) { return row.name == name; });
  constexpr std::array kOthers = {"#000000", "#d81b8c", "#8c6d31", "#5c6773", "#00a5b5"};
  if (found == kNamed.end()) return {kOthers.at(place % kOthers.size()), static_cast<int>(place)};
  return {found->colour, static_cast<int>(found - kNamed.begin())};
}

Style ordered_style(std::size_t place, std::size_t count) {
  const double share = static_cast<double>(place) / std::max(static_cast<double>(count) - 1, 1.0);
  // From violet through teal to gold, as in the colour map viridis.
  const auto mixed = [&](int dark, int middle, int light) {
    return static_cast<int>(share < 0.5 ? std::lerp(dark, middle, 2 * share)
                                        : std::lerp(middle, light, 2 * share - 1));
  };
  return {fmt::format("#{:02x}{:02x}{:02x}", mixed(68, 33, 214), mixed(1, 145, 184),
                      mixed(84, 140, 20)),
          static_cast<int>(place)};
}

Style level_style(int pattern) { return {"#777777", pattern}; }

}  // namespace tacit
