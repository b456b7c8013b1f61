// Turns rows into the series of a chart.
#pragma once

#include "host/report/chart.h"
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

// A grey line across the panel.
Series level_of(const std::string& label, double value);

// In an identity study: the rows of all but agent A, and how a penalty is drawn.
Rows hiders_in(const Frame& frame);
Style penalty_style(const std::string& penalty);

// A learning curve of any world: the return of the episodes in training, by the steps taken.
Panel curve_panel(const std::string& title);
std::vector<Series::Point> curve_points(const Results& results, const Rows& curve_rows);

// The last finding: which axes the others average over, and how many runs failed.
std::string closing_finding(const Results& results);

// With its tally of these rows. Each panel has its own ranges.
Figure drawn(Figure figure, const Results& results, const Rows& rows,
             const std::vector<Panel>& panels);

// How the points and intervals were made, and over which settings they pool.
std::string method_note(const Results& results);

}  // namespace tacit
