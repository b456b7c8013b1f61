#include "host/report/choice.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/report/results.h"

namespace tacit {
namespace {

using Axes = std::vector<std::string>;

constexpr const char* kTuningSpends =
    "Tuning on real users' data would spend ε, and no ε here counts that.";

// An identity study trades a return against a leak, so it has no one score to tune for.
bool has_one_score(const Results& results) { return name_of(results.kind()) != "identity"; }

// Of a setting that changes the world, the guarantee or the measure, no value is best.
bool is_learners_own(const Results& results, const std::string& axis) {
  // More users always help, in a trainer too.
  if (results.experiment->study().is_trainers_key(axis)) return !axis.ends_with(".users");
  for (const char* start : {"env.", "lake.", "weights.", "discounts.", "attack.", "evaluation.",
                            "results.", "hold_out.", "delta", "sensitivity"}) {
    if (axis.starts_with(start)) return false;
  }
  // Only a reward study's return has a discount.
  return has_one_score(results) && !axis.ends_with("users") &&
         (axis != "discount" || results.kind() != StudyKind::kReward);
}

Axes without(Axes axes, const Axes& others) {
  std::erase_if(axes,
                [&](const std::string& axis) { return std::ranges::count(others, axis) > 0; });
  return axes;
}

// For each task, the rows of `reported` at the values of `axes` that score best in `judged`.
Rows at_best(const Results& results, const Rows& judged, const Rows& reported, const Axes& tasks,
             const Axes& axes, const std::string& score) {
  const Frame& frame = results.rows;
  // A value must not win by voiding the guarantee, or by the runs that it lost.
  const auto merit = [&](const Rows& rows) {
    const Rows scored =
        frame.where(rows, [&](auto row) { return !std::isnan(frame.number(row, score)); });
    return std::tuple(frame.text(rows[0], "privacy_unit") != "none",
                      static_cast<double>(scored.size()) / static_cast<double>(rows.size()),
                      std::fmax(results.average_of(scored, score), -HUGE_VAL));
  };
  auto judged_tasks = frame.group(judged, tasks);
  Rows chosen;
  for (const auto& [task, rows] : frame.group(reported, tasks)) {
    const auto points = frame.group(rows, axes);
    const Rows* best = &points.begin()->second;
    std::tuple most(false, -1.0, 0.0);
    for (const auto& [point, own] : frame.group(judged_tasks[task], axes)) {
      if (!points.contains(point) || merit(own) <= most) continue;
      most = merit(own);
      best = &points.at(point);
    }
    chosen.insert(chosen.end(), best->begin(), best->end());
  }
  std::ranges::sort(chosen);
  return chosen;
}

void tune_on_first_seeds(const Results& results, Choice& choice) {
  const Frame& frame = results.rows;
  const Json& seeds = results.experiment->study().settings.at("seeds");
  std::set<double> first;
  for (std::size_t i = 0; i < seeds.size() / 2; ++i) first.insert(to_double(seeds[i]));
  const auto is_first = [&](std::uint32_t row) {
    return first.contains(frame.number(row, "seed"));
  };
  const Rows others = frame.where(choice.reported, std::not_fn(is_first));
  if (others.empty())
    throw InputError("--best", "the later half of the seeds has no finished run to report on");
  choice.reported = at_best(results, frame.where(choice.reported, is_first), others,
                            without(results.task_columns, choice.tuned), choice.tuned, "return");
  choice.remarks.push_back(fmt::format(
      "For each method, world and ε, the best {} was chosen on the first {} of {} seeds, and the "
      "results are those of the others.",
      fmt::join(choice.tuned, " and "), first.size(), seeds.size()));
}

}  // namespace

std::vector<std::string> Choice::chosen_axes() const {
  Axes axes = tuned;
  axes.insert(axes.end(), flattering.begin(), flattering.end());
  return axes;
}

std::string tuning_fault(const Results& results, const std::vector<std::string>& axes) {
  if (!has_one_score(results))
    return "an identity study trades a return against a leak, so no setting is best";
  const Axes grid = results.grid_axes();
  if (grid.empty()) return "this study has no grid to choose from";
  for (const std::string& axis : axes) {
    if (std::ranges::count(grid, axis) == 0) return unknown("grid axis", axis, grid);
    if (std::ranges::count(axes, axis) > 1) return axis + " is given twice";
    if (!is_learners_own(results, axis))
      return axis + " changes the problem and not the learner, so none of its values is best";
  }
  if (results.experiment->study().settings.at("seeds").size() < 2)
    return "it needs two seeds or more: some to choose on, and others to report on";
  return {};
}

Choice choose_settings(const Results& results, const std::vector<std::string>& tuned) {
  const Frame& frame = results.rows;
  Choice choice{tuned, frame.every(), {}, {}, {}, {}};
  if (!tuned.empty()) tune_on_first_seeds(results, choice);
  Rows& rows = choice.headline = choice.reported;
  std::vector<std::string> values;
  for (const std::string& axis : without(results.drawn_axes(), tuned)) {
    const Rows along =
        frame.where(rows, [&](auto row) { return !frame.cell(row, axis).is_empty(); });
    if (!frame.varies(along, axis)) continue;
    if (is_learners_own(results, axis)) {
      choice.flattering.push_back(axis);
      continue;
    }
    // A weak setting of the attack must not pass for privacy.
    const std::uint32_t example = axis.starts_with("attack.")
                                      ? strongest_attack(frame, along, {axis}).front()
                                      : along.front();
    rows = frame.like(rows, axis, frame.text(example, axis));
    choice.fixed.push_back(axis);
    values.push_back(axis + " = " + frame.text(example, axis));
  }
  if (!values.empty()) {
    choice.remarks.push_back(
        fmt::format("These results are for {}. The report's figures show the grid's other values.",
                    fmt::join(values, " and ")));
  }
  if (!choice.flattering.empty()) {
    // Lakes are pooled, since a choice for each would flatter a method far more.
    const bool pools = frame.varies(rows, "map");
    rows = at_best(results, rows, rows,
                   without(without(results.task_columns, choice.chosen_axes()), {"map"}),
                   choice.flattering, pools ? "normalized_return" : "return");
    choice.remarks.push_back(fmt::format(
        "Each method is shown at its best {}, chosen on these same seeds, which flatters it. "
        "tacit report --best {} reports on other seeds.",
        fmt::join(choice.flattering, " and "), fmt::join(choice.chosen_axes(), ",")));
  }
  const bool has_noise = std::ranges::any_of(
      rows, [&](auto row) { return std::isfinite(frame.number(row, "epsilon")); });
  if (!tuned.empty() || (!choice.flattering.empty() && has_noise))
    choice.remarks.emplace_back(kTuningSpends);
  return choice;
}

// The excess is summed, so that a few lucky scores do not decide.
Rows strongest_attack(const Frame& frame, const Rows& rows, std::vector<std::string> columns) {
  columns.emplace_back("attack");
  Rows strongest;
  double best = -HUGE_VAL;
  for (const auto& [key, own] : frame.group(rows, columns)) {
    double excess = 0;
    for (const std::uint32_t row : own) {
      const double one = frame.number(row, "correlation") - frame.number(row, "chance_correlation");
      if (!std::isnan(one)) excess += one;
    }
    if (excess <= best) continue;
    best = excess;
    strongest = own;
  }
  return strongest;
}

}  // namespace tacit
