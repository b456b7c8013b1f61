// Panels of lines with their intervals, under one legend.
#pragma once

#include "host/base/json.h"
#include "host/report/axis.h"
#include "host/report/intervals.h"
#include "host/report/svg.h"

namespace tacit {

struct Series {
  struct Point {
    Estimate x, y;
  };

  std::string label;  // Series of one label share an entry of the legend.
  Style style;
  std::vector<Point> points = {};
  bool is_level = false;    // Its one point is drawn as a line across the panel.
  bool is_scatter = false;  // Its points are not joined.
  double path_width = 0;    // If it is above 0, the line is this wide and has no markers.
};

struct Panel {
  std::string title;
  AxisSpec x, y;
  std::vector<Series> series = {};
};

// Panels with the same label on an axis share its range, unless `own_ranges`.
Figure draw_chart(Figure figure, const std::vector<Panel>& panels, int columns,
                  bool own_ranges = false);

// For another program to draw, with the members of a Plot.
Json describe_chart(const Figure& figure, const std::vector<Panel>& panels);

}  // namespace tacit
