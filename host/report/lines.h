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

// The rows by their value in a column. Of many values, a few that are spread from end to end.
std::vector<Rows> some_values(const Frame& frame, const Rows& rows, const std::string& column,
                              std::size_t most);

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

// The last finding: which axes the others average over, and how many runs failed.
std::string closing_finding(const Results& results);

struct PanelGrid {
  int columns = 0;         // 0 for three where they come out even, and otherwise two.
  bool own_ranges = true;  // As in draw_chart.
};

// With its tally of these rows.
Figure drawn(Figure figure, const Results& results, const Rows& rows,
             const std::vector<Panel>& panels, PanelGrid grid = {});

}  // namespace tacit
