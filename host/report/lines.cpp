#include "host/report/lines.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/base/parallel.h"

namespace tacit {

AxisSpec axis_for(const std::string& column) {
  static const std::map<std::string, AxisSpec> known = {
      {"epsilon", {"ε, in each method's unit", true}},
      {"lambda", {"λ, the weight on hiding", true}},
      {"steps", {"steps observed", true}},
      {"kl_exact", {"leak: nats a step", true, 1e-3}},
      {"kl_histogram", {"histogram KL, nats a step"}},
      {"users", {"users", true}},
      {"auc", {"leak: the eavesdropper's AUC"}},
      {"crashes", {"crashes a game"}},
      {"correlation", {"leak: correlation"}},
      {"normalized_return", {"normalised return"}},
      {"test_return", {"test return"}},
      {"l1", {"L1 distance"}},
      {"l2", {"L2 distance"}},
      {"linf", {"L∞ distance"}},
      {"sign_changes", {"sign changes"}},
      {"q_loss", {"Q loss", true, 1e-8}},
      {"discriminator_loss", {"discriminator loss"}}};
  const auto found = known.find(column);
  return found == known.end() ? AxisSpec{column} : found->second;
}

std::vector<Series::Point> points_along(const Results& results, const Frame& frame,
                                        const Rows& rows, const std::string& along,
                                        const std::string& y, const std::string& x,
                                        const std::vector<std::string>& words) {
  std::vector<std::pair<Frame::Cell, Rows>> groups;
  for (auto& [key, members] : frame.group(rows, {along})) {
    if (!key[0].is_empty()) groups.emplace_back(key[0], std::move(members));
  }
  std::vector<Series::Point> points(groups.size());
  run_parallel(groups.size(), thread_count(results.context), [&](std::size_t index) {
    results.context.stop.throw_if_requested();
    const auto& [place, members] = groups[index];
    Estimate across{place.number};
    if (!x.empty()) across = results.estimate(frame, members, x);
    if (!words.empty()) {
      across.value = static_cast<double>(std::find(words.begin(), words.end(), frame.text(place)) -
                                         words.begin());
    }
    points[index] = {across, results.estimate(frame, members, y)};
  });
  return points;
}

std::vector<Rows> some_values(const Frame& frame, const Rows& rows, const std::string& column,
                              std::size_t most) {
  std::vector<Rows> all;
  for (auto& [key, own] : frame.group(rows, {column})) all.push_back(std::move(own));
  if (all.size() <= most) return all;
  std::vector<Rows> some;
  for (std::size_t i = 0; i < most; ++i) some.push_back(all[i * (all.size() - 1) / (most - 1)]);
  return some;
}

Rows at_usual_epsilon(const Frame& frame, const Rows& rows) {
  Rows usual;
  double nearest = HUGE_VAL;
  for (auto& [key, own] : frame.group(rows, {"epsilon"})) {
    if (!(std::abs(std::log(key[0].number)) < nearest)) continue;
    nearest = std::abs(std::log(key[0].number));
    usual = std::move(own);
  }
  return usual;
}

std::vector<Rows> some_epsilons(const Frame& frame, const Rows& rows) {
  const std::vector<Rows> all = some_values(frame, rows, "epsilon", SIZE_MAX);
  const Rows usual = at_usual_epsilon(frame, rows);
  const std::size_t last_ones = std::isinf(frame.number(all.back()[0], "epsilon")) ? 2 : 1;
  std::vector<Rows> some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all.size() <= 4 || i == 0 || i + last_ones >= all.size() || all[i] == usual)
      some.push_back(all[i]);
  }
  return some;
}

std::string budget_in_words(const std::string& epsilon) {
  return "a privacy budget ε of " + epsilon + " (a smaller one means more noise)";
}

std::string unit_in_words(const std::string& unit) {
  if (unit == "user") return "each user";
  if (unit == "reward") return "the reward";
  return unit == "transition" ? "one step" : "nothing";
}

std::string protection_in_words(const Results& results, std::uint32_t row) {
  const Frame& frame = results.rows;
  const std::string unit = frame.text(row, "privacy_unit");
  if (unit == "none") return "noise that protects nothing";
  if (results.trainer_named(frame.text(row, "method")) != nullptr)
    return "noise that by its author's claim protects " + unit_in_words(unit);
  return "each of " + frame.text(row, "users") + " users protected";
}

TextTable with_runs_and_settings(TextTable table, const Results& results,
                                 const std::vector<Rows>& arms) {
  const Frame& frame = results.rows;
  const std::vector<std::string> axes = results.choice.chosen_axes();
  table.columns.insert(table.columns.end(), axes.begin(), axes.end());
  table.columns.emplace_back("Runs");
  for (std::size_t i = 0; i < arms.size(); ++i) {
    for (const std::string& axis : axes)
      table.rows[i].push_back(frame.varies(arms[i], axis) ? "by world"
                                                          : frame.text(arms[i][0], axis));
    const std::size_t failed = results.failed_runs(arms[i]);
    table.rows[i].push_back(std::to_string(arms[i].size()) +
                            (failed > 0 ? fmt::format(" ({} failed)", failed) : ""));
  }
  return table;
}

std::map<Frame::Key, Style> styles_by(const Frame& frame, const Rows& rows,
                                      const std::vector<std::string>& columns) {
  const bool has_names = !columns.empty() && (columns[0] == "method" || columns[0] == "penalty");
  const auto groups = frame.group(rows, columns);
  std::map<Frame::Key, Style> styles;
  for (const auto& [key, own] : groups) {
    Style style = has_names ? style_of(frame.text(key[0]), styles.size())
                            : ordered_style(styles.size(), groups.size());
    // Lines of one method differ in marker and dash, and in colour, which is all that a seed's dot
    // has.
    if (has_names && columns.size() > 1) {
      const Frame::Cell name = key[0];
      const auto is_sibling = [&](const auto& other) { return other.first[0] == name; };
      if (const auto count = std::ranges::count_if(groups, is_sibling); count > 1)
        style = ordered_style(std::ranges::count_if(styles, is_sibling), count);
      style.pattern = static_cast<int>(styles.size());
    }
    styles.emplace(key, std::move(style));
  }
  return styles;
}

Series level_of(const std::string& label, double value, int pattern) {
  return {label, level_style(pattern), {{{0}, {value}}}, true};
}

Rows hiders_in(const Frame& frame) {
  return frame.where(frame.all(), [&](auto row) { return !frame.cell(row, "penalty").is_empty(); });
}

Panel curve_panel(const std::string& title) {
  return {title, {"steps of the world"}, {"return in training"}};
}

std::vector<Series::Point> curve_points(const Results& results, const Rows& curve_rows) {
  std::vector<Series::Point> points =
      points_along(results, results.curves, curve_rows, "point", "return", "steps");
  for (Series::Point& point : points) point.x = {point.x.value};
  return points;
}

std::string closing_finding(const Results& results) {
  return "In all: " + results.tally(results.rows.every());
}

Figure drawn(Figure figure, const Results& results, const Rows& rows,
             const std::vector<Panel>& panels, PanelGrid grid) {
  if (grid.columns == 0) grid.columns = panels.size() % 3 == 0 ? 3 : 2;
  figure.tally = results.tally(rows);
  return draw_chart(std::move(figure), panels, grid.columns, grid.own_ranges);
}

}  // namespace tacit
