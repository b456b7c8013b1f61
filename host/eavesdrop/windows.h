// What a classifier sees at once: a transition, some in a row, or a whole episode.
#pragma once

#include <span>

#include "host/data/traces/comparison.h"

namespace tacit {

struct Window {
  const Trajectories::Episode* episode;
  std::uint32_t first, length;  // Among its transitions.
  std::uint32_t unit;           // Among those that it was taken from.

  std::span<const std::size_t> rows() const {
    return std::span(episode->transitions).subspan(first, length);
  }
};
using Windows = std::vector<Window>;

constexpr int kWholeEpisodes = 0;

// Those of this length that do not overlap, in order. Of many, an even spread of `limit`.
Windows windows_of(std::span<const Unit> units, int length, std::size_t limit);

}  // namespace tacit
