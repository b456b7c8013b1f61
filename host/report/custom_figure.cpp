// Any column against an axis of the study.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/studies/reward/axes.h"

namespace tacit {
namespace {

constexpr std::size_t kMostPanels = 24;
constexpr std::size_t kMostLines = 28;

std::string describe_key(const Frame& frame, const std::vector<std::string>& columns,
                         const Rows& rows) {
  std::vector<std::string> parts;
  for (const std::string& column : columns) {
    const std::string value = frame.text(rows[0], column);
    if (value.empty()) continue;
    const bool is_name = column == "method" || column == "attack" || column == "penalty" ||
                         column == "map" || column == "env";
    parts.push_back(is_name ? value : (column == "epsilon" ? "ε" : column) + " = " + value);
    const bool has_unit =
        !frame.varies(rows, "privacy_unit") && frame.text(rows[0], "epsilon") != "inf";
    if (column == "epsilon" && has_unit)
      parts.back() += " (unit: " + frame.text(rows[0], "privacy_unit") + ")";
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Each panel's title and rows. Runs that an axis cannot change join the panels of all its values.
std::vector<std::pair<std::string, Rows>> rows_by_panel(const Frame& frame, const Rows& rows,
                                                        const std::vector<std::string>& facets) {
  const auto groups = frame.group(rows, facets);
  const auto joins = [](const Frame::Key& guest, const Frame::Key& host) {
    return guest != host && std::ranges::equal(guest, host, [](Frame::Cell own, Frame::Cell other) {
             return own.is_empty() || own == other;
           });
  };
  std::vector<std::pair<std::string, Rows>> panels;
  for (const auto& group : groups) {
    if (std::ranges::any_of(groups,
                            [&](const auto& other) { return joins(group.first, other.first); }))
      continue;
    panels.emplace_back(describe_key(frame, facets, group.second), group.second);
    for (const auto& [key, own] : groups) {
      if (joins(key, group.first)) std::ranges::copy(own, std::back_inserter(panels.back().second));
    }
  }
  return panels;
}

AxisSpec axis_along(const Frame& frame, const Rows& rows, const std::string& column) {
  AxisSpec axis = axis_for(column);
  bool numeric = true;
  double least = HUGE_VAL;
  double most = 0;
  for (const auto& [key, own] : frame.group(rows, {column})) {
    if (key[0].is_empty()) continue;
    axis.categories.push_back(frame.text(key[0]));
    numeric = numeric && key[0].is_number();
    if (key[0].number != 0) least = std::min(least, key[0].number);
    if (std::isfinite(key[0].number)) most = std::max(most, key[0].number);
  }
  if (numeric) axis.categories.clear();
  axis.logarithmic =
      numeric && least > 0 && column != "seed" && (axis.logarithmic || most >= 30 * least);
  return axis;
}

// The column that must split a plot's panels, since raw returns of unlike worlds have no common
// scale. Empty if there is none.
std::string world_facet(const Results& results, const CustomPlot& plot) {
  if (results.worlds.size() < 2 || !plot.y.ends_with("return") || plot.y == "normalized_return" ||
      plot.x == "map" || plot.by == "map")
    return {};
  if (!have_like_returns(results.worlds, *results.experiment->settings_at(0))) return "map";
  return plot.x == "size" || plot.by == "size" ? "" : "size";
}

}  // namespace

std::string custom_plot_fault(const Results& results, const CustomPlot& plot) {
  std::vector<std::string> columns = results.experiment->tables().columns;
  for (const std::string& axis : results.grid_axes()) columns.push_back(axis);
  for (const std::string& name : {plot.x, plot.y, plot.by.empty() ? plot.x : plot.by}) {
    if (std::count(columns.begin(), columns.end(), name) == 0)
      return unknown("column", name, columns);
  }
  const Frame& frame = results.rows;
  for (const std::uint32_t row : frame.every()) {
    if (frame.cell(row, plot.y).is_empty() || !std::isnan(frame.number(row, plot.y))) continue;
    return "the column " + plot.y + " holds words, and --y needs numbers";
  }
  if (!plot.by.empty() && frame.group(frame.every(), {plot.by}).size() > kMostLines) {
    return fmt::format("{} has more than {} values, too many for a line each", plot.by, kMostLines);
  }
  const std::string facet = world_facet(results, plot);
  if (!facet.empty() && frame.group(frame.every(), {facet}).size() > kMostPanels)
    return "the raw returns of so many unlike worlds cannot be averaged; plot normalized_return";
  return {};
}

CustomChart custom_chart(const Results& results, const CustomPlot& plot, Rows rows) {
  const Frame& frame = results.rows;
  // A plot along a tuned axis shows what there was to choose from.
  const auto is_tuned = [&](const std::string& axis) {
    return std::ranges::count(results.choice.tuned, axis) > 0;
  };
  const bool shows_tuning = is_tuned(plot.x) || is_tuned(plot.by);
  // Rows that are given have one point of the grid for each method.
  std::vector<std::string> settled =
      rows.empty() ? std::vector<std::string>() : results.grid_axes();
  if (!shows_tuning) std::ranges::copy(results.choice.tuned, std::back_inserter(settled));
  if (rows.empty()) rows = shows_tuning ? frame.every() : results.choice.reported;
  // A run has a row per attack. What no attack changes must count once.
  const bool is_leak =
      frame.group(rows, {"run", plot.y}).size() > frame.group(rows, {"run"}).size();
  if (!is_leak && plot.x != "attack" && plot.by != "attack") {
    rows = frame.where(rows, "attack", frame.text(rows[0], "attack"));
  }

  // Every other axis that varies gets lines or panels while there is room, and is pooled beyond.
  std::vector<std::string> lines;
  std::vector<std::string> facets;
  std::vector<std::string> pooled;
  if (!plot.by.empty()) lines.push_back(plot.by);
  const std::string of_worlds = world_facet(results, plot);
  if (!of_worlds.empty()) facets.push_back(of_worlds);
  std::vector<std::string> axes = results.task_columns;
  axes.insert(axes.begin(), "attack");
  for (const std::string& axis : axes) {
    if (axis == plot.x || axis == plot.by || axis == "map" || !frame.varies(rows, axis) ||
        std::ranges::count(settled, axis) > 0)
      continue;
    const bool as_line = lines.empty() && axis != "attack" && axis != "env" &&
                         frame.group(rows, {axis}).size() <= kMostLines;
    std::vector<std::string>& home = as_line ? lines : facets;
    home.push_back(axis);
    if (as_line || frame.group(rows, facets).size() <= kMostPanels) continue;
    facets.pop_back();
    pooled.push_back(axis);
  }
  if (plot.x != "map" && plot.by != "map" && of_worlds != "map" && frame.varies(rows, "map"))
    pooled.emplace_back("maps");

  const AxisSpec across = axis_along(frame, rows, plot.x);
  const std::map<Frame::Key, Style> styles = styles_by(frame, rows, lines);
  std::vector<Panel> panels;
  for (const auto& [title, members] : rows_by_panel(frame, rows, facets)) {
    Panel panel{title, across, axis_for(plot.y)};
    const double chance = results.average_of(members, "chance_" + plot.y);
    if (!std::isnan(chance)) panel.series.push_back(level_of("chance", chance));
    for (const auto& [key, own] : frame.group(members, lines)) {
      Series series{describe_key(frame, lines, own), styles.at(key),
                    points_along(results, frame, own, plot.x, plot.y, "", across.categories)};
      // Runs that the axis cannot change hold for all of its values.
      series.is_level = series.points.empty();
      if (series.is_level) series.points = {{{0}, results.estimate(own, plot.y)}};
      panel.series.push_back(std::move(series));
    }
    if (!std::ranges::all_of(panel.series, &Series::is_level)) panels.push_back(std::move(panel));
  }

  std::string caption =
      fmt::format("Where a line moves by more than its seeds differ, {} makes a difference to {}. ",
                  plot.x, plot.y);
  if (!pooled.empty()) caption += fmt::format("It pools the {}. ", fmt::join(pooled, ", "));
  if (!results.choice.tuned.empty()) {
    caption += shows_tuning ? "It has every seed, those that were tuned on too. "
                            : fmt::format("Each point is at its chosen {}, on the other seeds. ",
                                          fmt::join(results.choice.tuned, " and "));
  }
  for (const auto& [unit, own] : frame.group(rows, {"privacy_unit"})) {
    if (unit[0].is_empty() || frame.text(unit[0]) == "none") continue;
    std::vector<std::string> names;
    for (const auto& [method, runs] : frame.group(own, {"method"}))
      names.push_back(frame.text(method[0]));
    caption +=
        fmt::format("The unit of ε is {} for {}. ", frame.text(unit[0]), fmt::join(names, ", "));
  }
  const bool has_own_scales = !of_worlds.empty() || frame.varies(rows, "env");
  return {drawn({plot.y + "-against-" + plot.x, plot.y + " against " + plot.x, caption}, results,
                rows, panels, {panels.size() > 4 ? 3 : 2, has_own_scales}),
          panels};
}

}  // namespace tacit
