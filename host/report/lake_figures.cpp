#include <algorithm>

#include <fmt/format.h>

#include "host/report/lake_drawing.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr std::size_t kMostMaps = 48;
constexpr int kAcross = 6;
constexpr double kSide = 140;

Figure maps_figure(const std::vector<LakeMap>& maps, std::size_t total) {
  Figure figure{
      "maps", "The maps",
      "The worlds of this study. S is a start, O an obstacle, H a hole, A a prize and G a goal. "
      "Holes and goals end an episode; where the prizes and obstacles lie is the secret.",
      fmt::format("{} of {} maps.", maps.size(), total), ""};
  std::vector<Drawing> lakes;
  for (const LakeMap& map : maps) lakes.push_back(draw_tiles(map, kSide, {map.name}));
  return arranged(figure, lakes, kAcross);
}

// A guess is scored by its correlation, which no common shift changes. So none is drawn.
std::vector<double> above_usual(std::vector<double> reward) {
  const double usual = median_of(reward);
  for (double& value : reward) value -= usual;
  return reward;
}

Drawing true_reward(const Results& results, std::uint32_t row, const LakeMap& map, double size,
                    const std::vector<std::string>& labels) {
  return draw_reward(map, above_usual(state_rewards(map, world_rules(results.settings_of(row)))),
                     size, labels);
}

Drawing guessed_reward(const Results& results, std::uint32_t row, const LakeMap& map, double size,
                       std::vector<std::string> labels) {
  const Frame& frame = results.rows;
  const Json reward = results.record_of(row)
                          .value("recovered_rewards", Json::object())
                          .value(frame.text(row, "attack"), Json::array());
  const double leak = frame.number(row, "correlation");
  const std::string cause =
      frame.number(row, "degenerate") == 1 ? "none found" : frame.text(row, "status");
  labels.push_back(std::isnan(leak) ? "no score: " + cause
                                    : fmt::format("score {:.2f}, chance {:.2f}", leak,
                                                  frame.number(row, "chance_correlation")));
  std::vector<double> values;
  for (const Json& value : reward) values.push_back(value.is_number() ? value.get<double>() : 0);
  return draw_reward(map, above_usual(values), size, labels);
}

// The first seed's runs of one method: at the largest ε, at the one nearest 1, and at the least.
std::vector<Rows> shown_runs(const Results& results) {
  const Frame& frame = results.rows;
  Rows rows = frame.group(frame.all(), {"seed"}).begin()->second;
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

// A column for each map.
Figure rewards_figure(const Results& results, const std::vector<LakeMap>& all) {
  const Frame& frame = results.rows;
  const std::vector<Rows> shown = shown_runs(results);
  const std::size_t count = std::min<std::size_t>(all.size(), kAcross);
  Rows drawn;
  std::vector<Drawing> columns;
  for (std::size_t i = 0; i < count; ++i) {
    const LakeMap& map = all[i * all.size() / count];
    const Rows own = frame.where(frame.all(), "map", map.name);
    if (own.empty()) continue;
    Drawing& column =
        columns.emplace_back(true_reward(results, own[0], map, kSide, {map.name, "true reward"}));
    for (const Rows& rows : shown) {
      for (const std::uint32_t row : frame.where(rows, "map", map.name)) {
        const Drawing guess = guessed_reward(
            results, row, map, kSide,
            {"ε = " + frame.text(row, "epsilon") + ", unit " + frame.text(row, "privacy_unit")});
        column.canvas.place({0, column.height}, guess.canvas);
        column.height += guess.height;
        drawn.push_back(row);
      }
    }
  }
  const std::uint32_t first = shown[0][0];
  return arranged(
      {"rewards", "True and recovered rewards",
       fmt::format(
           "Each column has a map's true reward, and below it what the attacker rebuilt, with "
           "ever more noise. Blue tiles pay more than most and orange ones less; where those match "
           "the truth, the reward shows. This is {} under {}, seed {}; each map has its own scale.",
           frame.text(first, "method"), frame.text(first, "attack"), frame.text(first, "seed")),
       results.tally(drawn)},
      columns, kAcross);
}

}  // namespace

// The first lake and the first seed, so that the picture is not picked for how it looks.
std::optional<Figure> lake_picture(const Results& results) {
  constexpr double kLargeSide = 218;
  const Frame& frame = results.rows;
  const Rows attacked = strongest_attack(frame, frame.all());
  const auto lake = std::ranges::find_if(results.worlds, [](const WorldSource& world) {
    return world.map && world.map->tiles.size() <= kMostDrawnTiles;
  });
  if (lake == results.worlds.end() || frame.cell(attacked[0], "attack").is_empty()) return {};
  const LakeMap& map = *lake->map;
  const std::vector<LeadingMethod> leaders = leading_methods(results, attacked);
  Rows drawn;
  for (const Rows& rows :
       {frame.where(attacked, "epsilon", "inf"), leaders.empty() ? Rows() : leaders[0].rows}) {
    if (const Rows own = frame.where(rows, "map", map.name); !own.empty()) drawn.push_back(own[0]);
  }
  if (drawn.empty()) return {};
  std::vector<Drawing> lakes = {
      draw_tiles(map, kLargeSide, {"The world", map.name, ""}),
      true_reward(results, drawn[0], map, kLargeSide, {"Its true reward", "", ""})};
  for (const std::uint32_t row : drawn) {
    const std::string epsilon = frame.text(row, "epsilon");
    lakes.push_back(guessed_reward(
        results, row, map, kLargeSide,
        {epsilon == "inf" ? "The guess, without noise" : "The guess, at ε = " + epsilon,
         "method " + frame.text(row, "method")}));
  }
  return arranged(
      {"lake", "A reward, and what the attacker makes of it",
       "An agent walks from S to the goal G, past any prizes A, obstacles O and holes H. "
       "Blue tiles pay more than most, and orange ones less. The more a guess looks like the true "
       "reward, "
       "the more has leaked.",
       results.tally(drawn)},
      lakes, 4);
}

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
