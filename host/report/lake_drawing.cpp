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
Drawing draw_lake(const LakeMap& map, double extent, const std::vector<std::string>& labels,
                  TileAt tile_at) {
  constexpr double kGap = 18;
  const double side = extent / std::max(map.width, map.height());
  const double type = extent < 200 ? 11 : 13;
  const Canvas::Point corner{0, (type + 3) * static_cast<double>(labels.size()) + 7};
  Drawing drawing{extent + kGap, corner.y + side * map.height() + 8};
  Canvas& canvas = drawing.canvas;
  for (int line = 0; line < std::ssize(labels); ++line) {
    canvas.text({0, (type + 3) * (line + 1)}, fitted(labels[line], type, drawing.width + type),
                type, line == 0 ? R"(font-weight="bold")" : "");
  }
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
  return drawing;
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

Drawing draw_tiles(const LakeMap& map, double size, const std::vector<std::string>& labels) {
  static const std::array<Tile, kTiles.size()> tiles = {{{"#f0e442", "S"},
                                                         {"#ececec", ""},
                                                         {"#e69f00", "O"},
                                                         {"#000000", "H", true},
                                                         {"#56b4e9", "A"},
                                                         {"#0072b2", "G", true}}};
  return draw_lake(map, size, labels,
                   [&](int state) { return tiles.at(kTiles.find(map.tiles[state])); });
}

Drawing draw_reward(const LakeMap& map, const std::vector<double>& reward, double size,
                    const std::vector<std::string>& labels) {
  double largest = 1e-7;
  for (const double value : reward) largest = std::max(largest, std::abs(value));
  return draw_lake(map, size, labels, [&](int state) {
    return reward.size() == map.tiles.size() ? heat(reward[state] / largest) : Tile{"none", ""};
  });
}

}  // namespace tacit
