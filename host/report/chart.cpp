#include "host/report/chart.h"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

namespace tacit {
namespace {

constexpr double kLeftMargin = 62;
constexpr double kRightMargin = 14;
constexpr double kTitleHeight = 24;
constexpr double kBottomMargin = 44;
constexpr std::size_t kMostMarkers = 16;
// With less, the bands would hide the curves.
constexpr double kLeastBandFreedom = 2.5;
constexpr const char* kCentred = R"(text-anchor="middle")";

bool is_drawn(const Series::Point& point) {
  return !std::isnan(point.x.value) && !std::isnan(point.y.value);
}

void add_estimates(std::vector<Estimate>& estimates, const Panel& panel, bool of_x) {
  for (const Series& series : panel.series) {
    for (const Series::Point& point : series.points) {
      if (of_x ? series.is_level : !is_drawn(point)) continue;
      estimates.push_back(of_x ? point.x : point.y);
    }
  }
}

// The intervals of two or three seeds can be many times as long as the values lie apart. Those run
// off the panel, so that the values stay readable.
Axis axis_around(const AxisSpec& spec, const std::vector<Estimate>& estimates) {
  std::vector<double> values;
  for (const Estimate& estimate : estimates) values.push_back(estimate.value);
  const Axis tight(spec, values);
  for (const Estimate& estimate : estimates) {
    for (const double end : {estimate.low, estimate.high}) {
      const bool is_floored = spec.logarithmic && end <= spec.floor;
      if (!is_floored && std::abs(tight.place(end) - 0.5) < 0.8) values.push_back(end);
    }
  }
  return Axis(spec, values);
}

struct Plot {
  Canvas& canvas;
  Axis x, y;
  double left, top, width, height;

  Canvas::Point at(double across, double up) const {
    return {left + width * std::clamp(x.place(across), 0.0, 1.0),
            top + height * (1 - std::clamp(y.place(up), 0.0, 1.0))};
  }

  void draw_frame(const Panel& panel) const {
    const double bottom = top + height;
    const std::vector<Axis::Tick> across = x.ticks();
    for (const Axis::Tick& tick : across) {
      const double place = left + width * tick.place;
      canvas.line({{place, top}, {place, bottom}}, "#e8e8e8", 1);
      const double room =
          panel.x.categories.empty() ? width : width / static_cast<double>(across.size());
      canvas.text({place, bottom + 15}, fitted(tick.label, 11, room), 11, kCentred);
    }
    for (const Axis::Tick& tick : y.ticks()) {
      const double place = bottom - height * tick.place;
      canvas.line({{left, place}, {left + width, place}}, "#e8e8e8", 1);
      canvas.text({left - 5, place + 4}, tick.label, 11, R"(text-anchor="end")");
    }
    canvas.line({{left, top}, {left, bottom}, {left + width, bottom}}, "#333", 1);
    canvas.text({left + width / 2, top - 8}, fitted(panel.title, 12, width + 60), 12,
                R"(text-anchor="middle" font-weight="bold")");
    canvas.text({left + width / 2, bottom + 33}, panel.x.label, 12, kCentred);
    canvas.text({0, 0}, panel.y.label, 12,
                fmt::format(R"svg({} transform="translate({:.1f} {:.1f}) rotate(-90)")svg",
                            kCentred, left - 46, top + height / 2));
  }

  void draw(const Series& series) const {
    const std::string& colour = series.style.colour;
    if (series.is_level && is_drawn(series.points.front())) {
      const double level = at(1, series.points.front().y.value).y;
      canvas.line({{left, level}, {left + width, level}}, colour, 1.5, series.style.dash());
    }
    if (series.is_level) return;
    if (series.is_scatter) {
      for (const auto& [across, up] : series.points)
        canvas.marker(at(across.value, up.value), series.style);
      return;
    }
    // A point without a value breaks the line, so that no curve is drawn through a failure.
    for (auto first = series.points.begin(); first != series.points.end();) {
      const auto end = std::find_if_not(first, series.points.end(), is_drawn);
      draw_stretch({first, end}, series.style, series.points.size() <= kMostMarkers);
      first = std::find_if(end, series.points.end(), is_drawn);
    }
  }

  void draw_stretch(std::span<const Series::Point> points, const Style& style, bool sparse) const {
    std::vector<Canvas::Point> path;
    std::vector<Canvas::Point> band;
    for (const auto& [across, up] : points) {
      path.push_back(at(across.value, up.value));
      if (across.high > across.low) {
        canvas.line({at(across.low, up.value), at(across.high, up.value)}, style.colour, 0.6);
      }
      if (std::isnan(up.low)) continue;
      if (up.freedom >= kLeastBandFreedom) {
        band.insert(band.begin() + std::ssize(band) / 2,
                    {at(across.value, up.low), at(across.value, up.high)});
      }
      if (sparse && up.high > up.low) {
        canvas.line({at(across.value, up.low), at(across.value, up.high)}, style.colour, 0.6);
      }
    }
    if (!sparse && !band.empty()) canvas.area(band, style.colour);
    canvas.line(path, style.colour, style.hollow ? 1 : 1.6, style.dash());
    const std::size_t stride = sparse ? 1 : 10;
    for (std::size_t i = style.pattern % stride % (path.size() + 1); i < path.size(); i += stride) {
      canvas.marker(path[i], style);
    }
  }
};

// Returns where it ends.
double draw_legend(Canvas& canvas, const std::vector<Panel>& panels, double width, double top) {
  std::set<std::string> seen;
  Canvas::Point next{12, top + 10};
  for (const Panel& panel : panels) {
    for (const Series& series : panel.series) {
      if (series.label.empty() || !seen.insert(series.label).second) continue;
      const std::string label = fitted(series.label, 12, width - 70);
      const double length = 52 + 1.05 * text_width(label, 12);
      if (next.x + length > width && next.x > 12) next = {12, next.y + 18};
      canvas.line({next, {next.x + 30, next.y}}, series.style.colour, 1.6, series.style.dash());
      if (!series.is_level) canvas.marker({next.x + 15, next.y}, series.style);
      canvas.text({next.x + 35, next.y + 4}, label, 12);
      next.x += length;
    }
  }
  return seen.empty() ? top : next.y + 10;
}

}  // namespace

std::string draw_chart(const Figure& figure, const std::vector<Panel>& panels, int columns,
                       bool own_ranges) {
  const int count = static_cast<int>(panels.size());
  columns = std::clamp(std::min(columns, count), 1, 4);
  const double width = columns == 1 ? 620 : 960;
  const double cell_width = width / columns;
  const double cell_height = columns <= 2 ? 290 : 245;
  const auto axis_of = [&](const Panel& panel, bool of_x) {
    const AxisSpec& spec = of_x ? panel.x : panel.y;
    std::vector<Estimate> estimates;
    for (const Panel& other : panels) {
      const bool shares = (of_x ? other.x : other.y).label == spec.label && (of_x || !own_ranges);
      if (shares || &other == &panel) add_estimates(estimates, other, of_x);
    }
    return axis_around(spec, estimates);
  };

  Canvas canvas;
  double bottom = Canvas::kTop;
  for (int i = 0; i < count; ++i) {
    const Panel& panel = panels[i];
    const int row = i / columns;
    const Plot plot{canvas,
                    axis_of(panel, true),
                    axis_of(panel, false),
                    i % columns * cell_width + kLeftMargin,
                    Canvas::kTop + row * cell_height + kTitleHeight,
                    cell_width - kLeftMargin - kRightMargin,
                    cell_height - kTitleHeight - kBottomMargin};
    plot.draw_frame(panel);
    bool is_empty = true;
    for (const Series& series : panel.series) {
      plot.draw(series);
      is_empty = is_empty && (series.is_level || series.style.hollow ||
                              std::none_of(series.points.begin(), series.points.end(), is_drawn));
    }
    if (is_empty) {
      canvas.text({plot.left + plot.width / 2, plot.top + 14}, "no run has a score here", 12,
                  kCentred);
    }
    bottom = Canvas::kTop + (row + 1) * cell_height;
  }
  return canvas.finish(figure, width, draw_legend(canvas, panels, width, bottom));
}

}  // namespace tacit
