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

bool shows_interval(const Estimate& estimate) {
  return !estimate.is_of_few_runs && estimate.high > estimate.low;
}

// An interval can be many times as long as the values lie apart. Such a one runs off the panel, so
// that the values stay readable.
Axis axis_around(const AxisSpec& spec, const std::vector<Estimate>& estimates) {
  std::vector<double> values;
  for (const Estimate& estimate : estimates) {
    values.push_back(estimate.value);
    values.insert(values.end(), estimate.seeds.begin(), estimate.seeds.end());
  }
  const Axis tight(spec, values);
  for (const Estimate& estimate : estimates) {
    if (!shows_interval(estimate)) continue;
    for (const double end : {estimate.low, estimate.high}) {
      const bool is_off = std::isinf(end) || (spec.logarithmic && end <= spec.floor);
      if (!is_off && std::abs(tight.place(end) - 0.5) < 0.8) values.push_back(end);
    }
  }
  return Axis(spec, values);
}

struct PanelPainter {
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
    canvas.text({left + width / 2, top - 8}, fitted(panel.title, 12, width + 2 * kRightMargin), 12,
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
    if (series.path_width > 0) {
      std::vector<Canvas::Point> path;
      for (const auto& [across, up] : series.points) path.push_back(at(across.value, up.value));
      return canvas.line(path, colour, series.path_width);
    }
    // A point without a value breaks the line, so that no curve is drawn through a failure.
    for (auto first = series.points.begin(); first != series.points.end();) {
      const auto end = std::find_if_not(first, series.points.end(), is_drawn);
      draw_stretch({first, end}, series.style, series.points.size() <= kMostMarkers);
      first = std::find_if(end, series.points.end(), is_drawn);
    }
  }

  // As dots, or for a dense curve as thin lines.
  void draw_seeds(std::span<const Series::Point> points, const Style& style, bool sparse) const {
    for (std::size_t seed = 0; seed < kRunsForInterval; ++seed) {
      std::vector<Canvas::Point> path;
      for (const auto& [across, up] : points) {
        // A curve's seeds can be followed only while all of them have a value.
        if (seed >= up.seeds.size() || (!sparse && up.seeds.size() != points.back().y.seeds.size()))
          continue;
        const bool are_paired = across.seeds.size() == up.seeds.size();
        path.push_back(at(are_paired ? across.seeds[seed] : across.value, up.seeds[seed]));
        if (sparse) canvas.dot(path.back(), style.colour);
      }
      if (!sparse) canvas.line(path, style.colour + "70", 0.6);
    }
  }

  void draw_stretch(std::span<const Series::Point> points, const Style& style, bool sparse) const {
    draw_seeds(points, style, sparse);
    std::vector<Canvas::Point> path;
    std::vector<Canvas::Point> band;
    for (const auto& [across, up] : points) {
      path.push_back(at(across.value, up.value));
      if (shows_interval(across))
        canvas.line({at(across.low, up.value), at(across.high, up.value)}, style.colour, 0.6);
      if (!shows_interval(up)) continue;
      const std::vector ends = {at(across.value, up.low), at(across.value, up.high)};
      band.insert(band.begin() + std::ssize(band) / 2, ends.begin(), ends.end());
      if (sparse) canvas.line(ends, style.colour, 0.6);
    }
    if (!sparse && !band.empty()) canvas.area(band, style.colour);
    canvas.line(path, style.colour, style.hollow ? 1 : 1.6, style.dash());
    const std::size_t stride = sparse ? 1 : 10;
    for (std::size_t i = style.pattern % stride % (path.size() + 1); i < path.size(); i += stride) {
      canvas.marker(path[i], style);
    }
  }
};

std::vector<Drawing> legend_of(const std::vector<Panel>& panels) {
  constexpr double kWidestLabel = 400;
  std::set<std::string> seen;
  std::vector<Drawing> entries;
  for (const Panel& panel : panels) {
    for (const Series& series : panel.series) {
      if (series.label.empty() || !seen.insert(series.label).second) continue;
      const std::string label = fitted(series.label, 12, kWidestLabel);
      Canvas& canvas = entries.emplace_back(Drawing{48 + text_width(label, 12), 18}).canvas;
      canvas.line({{0, 9}, {30, 9}}, series.style.colour, std::max(series.path_width, 1.6),
                  series.style.dash());
      if (!series.is_level && series.path_width == 0) canvas.marker({15, 9}, series.style);
      canvas.text({35, 13}, label, 12);
    }
  }
  return entries;
}

}  // namespace

Figure draw_chart(Figure figure, const std::vector<Panel>& panels, int columns, bool own_ranges) {
  columns = std::clamp(std::min(columns, static_cast<int>(panels.size())), 1, 4);
  const double width = columns == 1 ? 540 : 960.0 / columns;
  const double height = columns <= 2 ? 290 : 245;
  const auto axis_of = [&](const Panel& panel, bool of_x) {
    const AxisSpec& spec = of_x ? panel.x : panel.y;
    std::vector<Estimate> estimates;
    for (const Panel& other : panels) {
      const bool shares = (of_x ? other.x : other.y).label == spec.label && (of_x || !own_ranges);
      if (shares || &other == &panel) add_estimates(estimates, other, of_x);
    }
    return axis_around(spec, estimates);
  };

  std::vector<Drawing> drawings;
  for (const Panel& panel : panels) {
    Canvas& canvas = drawings.emplace_back(Drawing{width, height}).canvas;
    const PanelPainter plot{canvas,
                            axis_of(panel, true),
                            axis_of(panel, false),
                            kLeftMargin,
                            kTitleHeight,
                            width - kLeftMargin - kRightMargin,
                            height - kTitleHeight - kBottomMargin};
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
  }
  return arranged(std::move(figure), drawings, columns, legend_of(panels));
}

Json describe_chart(const Figure& figure, const std::vector<Panel>& panels) {
  Json points = Json::array();
  for (const Panel& panel : panels) {
    for (const Series& series : panel.series) {
      for (const auto& [across, up] : series.points) {
        const std::vector<std::string>& words = panel.x.categories;
        Json seeds = Json::array();
        for (const double value : up.seeds) seeds.push_back(json_number(value));
        const bool has_interval = shows_interval(up);
        points.push_back(
            {{"panel", panel.title},
             {"line", series.label},
             {"colour", series.style.colour},
             {"x", series.is_level ? Json()
                   : words.empty() ? json_number(across.value)
                                   : Json(words.at(static_cast<std::size_t>(across.value)))},
             {"y", json_number(up.value)},
             {"y_low", json_number(has_interval ? up.low : NAN)},
             {"y_high", json_number(has_interval ? up.high : NAN)},
             {"seeds", seeds}});
      }
    }
  }
  const Panel first = panels.empty() ? Panel{} : panels.front();
  return {{"x_label", first.x.label},
          {"y_label", first.y.label},
          {"x_scale", !first.x.categories.empty() ? "names"
                      : first.x.logarithmic       ? "log"
                                                  : "linear"},
          {"y_scale", first.y.logarithmic ? "log" : "linear"},
          {"caption", figure.caption + figure.tally},
          {"points", points}};
}

}  // namespace tacit
