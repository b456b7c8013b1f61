// A lake's tiles, or a reward for each of them.
#pragma once

#include "envs/finite/frozen_lake.h"
#include "host/report/svg.h"

namespace tacit {

constexpr std::size_t kMostDrawnTiles = 4096;

// Both fit the longer side into `size`, under a line of text for each label.
Drawing draw_tiles(const LakeMap& map, double size, const std::vector<std::string>& labels);
// Scaled to its own largest value. Blue is a gain, and orange a loss. It is blank without a reward.
Drawing draw_reward(const LakeMap& map, const std::vector<double>& reward, double size,
                    const std::vector<std::string>& labels);

}  // namespace tacit
