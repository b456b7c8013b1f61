#include "host/report/lake_drawing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace tacit {
namespace {

struct Tile {
  std::string colour, letter;
  bool is_dark = false;
};

template <class TileAt>
double draw_lake(Canvas& canvas, Canvas::Point corner, double extent, const LakeMap& map,
                 TileAt tile_at) {
  const double side = extent / std::max(map.width, map.height());
  for (int state = 0; state < std::ssize(map.tiles); ++state) {
    const int row = state / map.width;
    const Canvas::Point at{corner.x + state % map.width * side, corner.y + row * side};
    const Tile tile = tile_at(state);
    canvas.box(at, 0.95 * side, 0.95 * side, tile.colour);
    if (side < 9 || tile.letter.empty()) continue;
    const double size = std::min(0.7 * side, 14.0);
    canvas.text({at.x + 0.475 * side, at.y + 0.475 * side + 0.36 * size}, tile.letter, size,
                tile.is_dark ? R"(text-anchor="middle" fill="white")" : R"(text-anchor="middle")");
  }
  return side * map.height();
}

// From orange through white to blue. The sign is written too, for print in grey.
Tile heat(double share) {
  const auto mixed = [&](int low, int high) {
    return static_cast<int>(246 + std::abs(share) * ((share < 0 ? low : high) - 246));
  };
  const char* sign = share < 0 ? "−" : "+";
  return {fmt::format("#{:02x}{:02x}{:02x}", mixed(213, 0), mixed(94, 114), mixed(0, 178)),
          std::abs(share) >= 0.3 ? sign : "", std::abs(share) > 0.6};
}

}  // namespace

double draw_tiles(Canvas& canvas, Canvas::Point corner, double size, const LakeMap& map) {
  static const std::array<Tile, kTiles.size()> tiles = {{{"#f0e442", "S"},
                                                         {"#ececec", ""},
                                                         {"#e69f00", "O"},
                                                         {"#000000", "H", true},
                                                         {"#56b4e9", "A"},
                                                         {"#0072b2", "G", true}}};
  return draw_lake(canvas, corner, size, map,
                   [&](int state) { return tiles.at(kTiles.find(map.tiles[state])); });
}

double draw_reward(Canvas& canvas, Canvas::Point corner, double size, const LakeMap& map,
                   const std::vector<double>& reward) {
  double largest = 1e-7;
  for (const double value : reward) largest = std::max(largest, std::abs(value));
  return draw_lake(canvas, corner, size, map,
                   [&](int state) { return heat(reward.at(state) / largest); });
}

}  // namespace tacit
