#include <algorithm>

#include <fmt/format.h>

#include "host/report/lake_drawing.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr std::size_t kMostMaps = 48;
constexpr int kAcross = 6;
constexpr double kPitch = 158;
constexpr double kSide = 140;

Figure maps_figure(const std::vector<LakeMap>& maps, std::size_t total) {
  Figure figure{
      "maps", "The maps",
      "The worlds of this study. S is a start, O an obstacle, H a hole, A a prize and G a goal. "
      "Holes and goals end an episode; where the prizes and obstacles lie is the secret.",
      fmt::format("{} of {} maps.", maps.size(), total), ""};
  Canvas canvas;
  double top = Canvas::kTop;
  double bottom = top;
  for (int i = 0; i < std::ssize(maps); ++i) {
    if (i % kAcross == 0) top = bottom;
    const Canvas::Point corner{12 + i % kAcross * kPitch, top + 20};
    canvas.text({corner.x, top + 14}, fitted(maps[i].name, 12, kSide + 10), 12);
    bottom = std::max(bottom, corner.y + 4 + draw_tiles(canvas, corner, kSide, maps[i]));
  }
  figure.svg = canvas.finish(figure, 12 + kPitch * std::min<double>(kAcross, maps.size()), bottom);
  return figure;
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
      fmt::format("The top row is the truth, and each row below is what the attacker rebuilt, with "
                  "ever more noise. Where its blue gains and orange losses match the truth, the "
                  "reward shows. This is {} under {}, seed {}; each map has its own scale.",
                  frame.text(first, "method"), attack, frame.text(first, "seed")),
      results.tally(drawn), ""};
  const LakeRules rules = world_rules(results.experiment->study().settings_at(0));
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
    const double height = draw_reward(canvas, corner, kSide, map, state_rewards(map, rules));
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
          draw_reward(canvas, corner, kSide, map, reward.get<std::vector<double>>());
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
  for (const WorldSource& source : results.worlds) {
    if (!source.map) continue;
    ++total;
    if (maps.size() < kMostMaps && source.map->tiles.size() <= kMostDrawnTiles)
      maps.push_back(*source.map);
  }
  if (maps.empty()) return {};
  if (results.rows.cell(0, "attack").is_empty()) return {maps_figure(maps, total)};
  return {rewards_figure(results, maps), maps_figure(maps, total)};
}

}  // namespace tacit
