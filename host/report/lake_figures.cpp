#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "host/report/section.h"
#include "host/reward/world_list.h"

namespace tacit {
namespace {

constexpr std::size_t kMostMaps = 48;
constexpr std::size_t kMostTiles = 4096;
constexpr int kAcross = 6;
constexpr double kPitch = 158;
constexpr double kSide = 140;

struct Tile {
  std::string colour, letter;
  bool is_dark = false;
};

// Returns the height drawn.
template <class TileAt>
double draw_lake(Canvas& canvas, Canvas::Point corner, const LakeMap& map, TileAt tile_at) {
  const double side = kSide / std::max(map.width, map.height());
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

Figure maps_figure(const std::vector<LakeMap>& maps, std::size_t total) {
  static const std::array<Tile, kTiles.size()> tiles = {{{"#f0e442", "S"},
                                                         {"#ececec", ""},
                                                         {"#e69f00", "O"},
                                                         {"#000000", "H", true},
                                                         {"#56b4e9", "A"},
                                                         {"#0072b2", "G", true}}};
  Figure figure{
      "maps", "The maps",
      "As in Figure 2 of Prakash et al. S is a start, O an obstacle, H a hole, A a prize and "
      "G a goal; the rest is frozen.",
      fmt::format("{} of {} maps.", maps.size(), total), ""};
  Canvas canvas;
  double top = Canvas::kTop;
  double bottom = top;
  for (int i = 0; i < std::ssize(maps); ++i) {
    if (i % kAcross == 0) top = bottom;
    const Canvas::Point corner{12 + i % kAcross * kPitch, top + 20};
    canvas.text({corner.x, top + 14}, fitted(maps[i].name, 12, kSide + 10), 12);
    bottom = std::max(bottom, corner.y + 4 + draw_lake(canvas, corner, maps[i], [&](int state) {
                                return tiles.at(kTiles.find(maps[i].tiles[state]));
                              }));
  }
  figure.svg = canvas.finish(figure, 12 + kPitch * std::min<double>(kAcross, maps.size()), bottom);
  return figure;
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

double draw_reward(Canvas& canvas, Canvas::Point corner, const LakeMap& map,
                   const std::vector<double>& reward) {
  double largest = 1e-7;
  for (const double value : reward) largest = std::max(largest, std::abs(value));
  return draw_lake(canvas, corner, map,
                   [&](int state) { return heat(reward.at(state) / largest); });
}

// The first seed's runs of one method: at the largest ε, at the one nearest 1, and at the least.
std::vector<Rows> shown_runs(const Results& results) {
  const Frame& frame = results.rows;
  Rows rows = frame.all();
  std::vector<std::string> fixed = results.grid_axes();
  fixed.emplace_back("seed");
  rows = frame.group(rows, fixed).begin()->second;
  for (const char* attack : {"maxent", "lp-soft", "lp", "q-values"}) {
    if (const Rows own = frame.where(rows, "attack", attack); !own.empty()) rows = own;
  }
  // The paper draws vi-dp-bellman.
  for (const char* method : {"vi-dp-bellman", "vi-reward-noise", "dqn-dp-adam"}) {
    if (const Rows own = frame.where(rows, "method", method); !own.empty()) rows = own;
  }
  rows = frame.where(rows, "method", frame.text(rows.back(), "method"));
  std::vector<Rows> shown;
  const auto groups = frame.group(rows, {"epsilon"});
  for (const auto& [key, own] : groups) {
    const bool is_end = &own == &groups.begin()->second || &own == &groups.rbegin()->second;
    if (is_end || key[0].number == 1 || key[0].number == 10) shown.insert(shown.begin(), own);
  }
  return shown;
}

Figure rewards_figure(const Results& results, const std::vector<LakeMap>& all) {
  const Frame& frame = results.rows;
  const std::vector<Rows> shown = shown_runs(results);
  const std::uint32_t first = shown[0][0];
  const std::string attack = frame.text(first, "attack");
  std::vector<const LakeMap*> maps;
  const std::size_t count = std::min<std::size_t>(all.size(), kAcross);
  for (std::size_t i = 0; i < count; ++i) maps.push_back(&all[i * all.size() / count]);

  Rows drawn;
  for (const Rows& rows : shown) {
    for (const LakeMap* map : maps) {
      for (const std::uint32_t row : frame.where(rows, "map", map->name)) drawn.push_back(row);
    }
  }

  Figure figure{
      "rewards", "True and recovered rewards",
      fmt::format("As in Figure 3 of Prakash et al.: {} under {}, seed {}. Each map is scaled "
                  "to its own largest value; blue is a gain and orange a loss.",
                  frame.text(first, "method"), attack, frame.text(first, "seed")),
      results.tally(drawn), ""};
  const LakeRules rules = lake_rules(results.experiment->study().settings_at(0));
  Canvas canvas;
  double bottom = 0;
  for (int i = 0; i < std::ssize(maps); ++i) {
    const LakeMap& map = *maps[i];
    Canvas::Point corner{12 + i * kPitch, Canvas::kTop + 34};
    const auto label = [&](const std::string& upper, const std::string& lower) {
      canvas.text({corner.x, corner.y - 19}, fitted(upper, 11, kSide + 14), 11,
                  R"(font-weight="bold")");
      canvas.text({corner.x, corner.y - 6}, lower, 11);
    };
    label(map.name, "true reward");
    const double height = draw_reward(canvas, corner, map, state_rewards(map, rules));
    for (const Rows& rows : shown) {
      for (const std::uint32_t row : frame.where(rows, "map", map.name)) {
        corner.y += height + 38;
        const double leak = frame.number(row, "correlation");
        const Json reward = results.record_of(static_cast<std::size_t>(frame.number(row, "run")))
                                .value("recovered_rewards", Json::object())
                                .value(attack, Json());
        const std::string cause =
            frame.number(row, "degenerate") == 1 ? "degenerate" : frame.text(row, "status");
        label("ε = " + frame.text(row, "epsilon") + ", unit " + frame.text(row, "privacy_unit"),
              std::isnan(leak) ? "no score: " + cause
                               : fmt::format("leak {:.2f}, chance {:.2f}", leak,
                                             frame.number(row, "chance_correlation")));
        if (reward.size() == map.tiles.size())
          draw_reward(canvas, corner, map, reward.get<std::vector<double>>());
      }
    }
    bottom = std::max(bottom, corner.y + height);
  }
  figure.svg = canvas.finish(figure, 12 + kPitch * static_cast<double>(maps.size()), bottom);
  return figure;
}

}  // namespace

std::vector<Figure> lake_figures(const Results& results) {
  std::vector<LakeMap> maps;
  std::size_t total = 0;
  for (const WorldSource& source :
       restore_worlds(results.manifest["study"]["axes"], results.folder)) {
    if (!source.map) continue;
    ++total;
    if (maps.size() < kMostMaps && source.map->tiles.size() <= kMostTiles)
      maps.push_back(*source.map);
  }
  if (maps.empty()) return {};
  if (results.rows.cell(0, "attack").is_empty()) return {maps_figure(maps, total)};
  return {rewards_figure(results, maps), maps_figure(maps, total)};
}

}  // namespace tacit
