// Turns rows into the series of a chart.
#pragma once

#include "host/report/chart.h"
#include "host/report/page.h"
#include "host/report/results.h"

namespace tacit {

// What a column is called on an axis, and whether it is drawn on a logarithmic one.
AxisSpec axis_for(const std::string& column);

// A point for each value of `along`. It is at that value, or with `x` at that column's average.
// Words are placed by their order in `words`.
std::vector<Series::Point> points_along(const Results& results, const Frame& frame,
                                        const Rows& rows, const std::string& along,
                                        const std::string& y, const std::string& x = "",
                                        const std::vector<std::string>& words = {});

// The rows by their value in a column. Of many values, a few that are spread from end to end.
std::vector<Rows> some_values(const Frame& frame, const Rows& rows, const std::string& column,
                              std::size_t most);

// Those at the finite ε that is nearest to 1, which findings speak of. There may be none.
Rows at_usual_epsilon(const Frame& frame, const Rows& rows);
// The rows by ε, for a table. Of many values: the least, the usual, the largest finite one and inf.
std::vector<Rows> some_epsilons(const Frame& frame, const Rows& rows);

constexpr const char* kEpsilonInWords =
    "the privacy budget, which bounds what may show of the thing that a method protects. A smaller "
    "ε means more noise, and inf means none";
// For the first sentence that has an ε.
std::string budget_in_words(const std::string& epsilon);
// What a privacy_unit protects, as in "each user".
std::string unit_in_words(const std::string& unit);
// Goes on from "with", for a noisy run that learns from users.
std::string protection_in_words(const Results& results, std::uint32_t row);

// Adds a column for each axis that was chosen, and one that counts runs. `arms` has the rows behind
// each row of the table.
TextTable with_runs_and_settings(TextTable table, const Results& results,
                                 const std::vector<Rows>& arms);

// For a line per value of these columns, which may be none.
std::map<Frame::Key, Style> styles_by(const Frame& frame, const Rows& rows,
                                      const std::vector<std::string>& columns);

// A grey line across the panel.
Series level_of(const std::string& label, double value, int pattern = 1);

// In an identity study: the rows of all but agent A.
Rows hiders_in(const Frame& frame);

// A learning curve of any world: the return of the episodes in training, by the steps taken.
Panel curve_panel(const std::string& title);
std::vector<Series::Point> curve_points(const Results& results, const Rows& curve_rows);

// The last finding: how many runs there were, and how many failed.
std::string closing_finding(const Results& results);

struct PanelGrid {
  int columns = 0;         // 0 for three where they come out even, and otherwise two.
  bool own_ranges = true;  // As in draw_chart.
};

// With its tally of these rows.
Figure drawn(Figure figure, const Results& results, const Rows& rows,
             const std::vector<Panel>& panels, PanelGrid grid = {});

}  // namespace tacit
