// A lake's tiles, or a reward for each of them, on a canvas.
#pragma once

#include "envs/finite/frozen_lake.h"
#include "host/report/svg.h"

namespace tacit {

constexpr std::size_t kMostDrawnTiles = 4096;

// Both fit the longer side into `size`, and return the height drawn.
double draw_tiles(Canvas& canvas, Canvas::Point corner, double size, const LakeMap& map);
// Scaled to its own largest value. Blue is a gain, and orange a loss.
double draw_reward(Canvas& canvas, Canvas::Point corner, double size, const LakeMap& map,
                   const std::vector<double>& reward);

}  // namespace tacit
