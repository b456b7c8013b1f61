#include "host/report/svg.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "host/base/text.h"

namespace tacit {
namespace {

std::string point_list(const std::vector<Canvas::Point>& points) {
  std::string list;
  for (const Canvas::Point& point : points) list += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  return list;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  // XML forbids most control characters, and U+FFFE and U+FFFF.
  for (const char letter : replaced(replaced(text, "\uFFFE", " "), "\uFFFF", " ")) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

double text_width(std::string_view text, double size) {
  return 0.56 * size * static_cast<double>(count_letters(text));
}

std::string fitted(std::string text, double size, double width) {
  if (text_width(text, size) <= width) return text;
  auto end = static_cast<std::size_t>(std::max(width / text_width("n", size) - 1, 1.0));
  while (end < text.size() && !begins_letter(text[end])) ++end;
  return text.substr(0, end) + "…";
}

void Canvas::text(Point at, std::string_view words, double size, std::string_view attributes) {
  body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{:g}" {}>{}</text>)"
                       "\n",
                       at.x, at.y, size, attributes, escaped(words));
}

void Canvas::line(const std::vector<Point>& points, std::string_view colour, double width,
                  std::string_view dash) {
  if (points.size() < 2) return;
  body_ += fmt::format(
      R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{:g}" stroke-dasharray="{}"/>)"
      "\n",
      point_list(points), colour, width, dash);
}

void Canvas::area(const std::vector<Point>& points, std::string_view colour) {
  body_ += fmt::format(R"(<polygon points="{}" fill="{}" fill-opacity="0.16"/>)"
                       "\n",
                       point_list(points), colour);
}

void Canvas::box(Point corner, double width, double height, std::string_view colour) {
  body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.2f}" fill="{}"/>)"
                       "\n",
                       corner.x, corner.y, width, height, colour);
}

void Canvas::marker(Point at, const Style& style) {
  constexpr std::array kShapes = {"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
                                  "m-3-3h6v6h-6z", "m0-4l4 7h-8z",
                                  "m0-4.2l4.2 4.2l-4.2 4.2l-4.2-4.2z", "m0 4l4-7h-8z"};
  body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}" stroke="{}"/>)"
                       "\n",
                       at.x, at.y, kShapes.at(style.pattern % kShapes.size()),
                       style.hollow ? "white" : style.colour, style.colour);
}

void Canvas::dot(Point at, std::string_view colour) {
  body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2" fill="{}" fill-opacity="0.55"/>)"
                       "\n",
                       at.x, at.y, colour);
}

void Canvas::place(Point corner, const Canvas& other) {
  body_ += fmt::format("<g transform=\"translate({:.1f} {:.1f})\">\n{}</g>\n", corner.x, corner.y,
                       other.body_);
}

Figure arranged(Figure figure, const std::vector<Drawing>& panels, int columns,
                const std::vector<Drawing>& legend) {
  constexpr double kTitleRoom = 34;
  double width = std::max(text_width(figure.title, 16), text_width(figure.tally, 11)) + 24;
  const double row_width =
      panels.empty() ? 0 : panels[0].width * std::min<double>(columns, std::ssize(panels));
  width = std::max(width, row_width + 12);
  Canvas whole;
  double bottom = kTitleRoom;
  const auto add_rows = [&](const std::vector<Drawing>& drawings, double room, std::string& alone) {
    Canvas::Point next{0, bottom};
    for (const Drawing& drawing : drawings) {
      if (next.x > 0 && next.x + drawing.width > room + 0.5) next = {0, bottom};
      whole.place({next.x + 12, next.y}, drawing.canvas);
      // On a page it may shrink a little before it moves to the next row.
      alone += fmt::format(
          R"svg(<svg viewBox="0 0 {0:.0f} {1:.0f}" style="flex-basis:{2:.0f}px;max-width:min({0:.0f}px,100%)">)svg"
          "\n{3}</svg>\n",
          drawing.width, drawing.height, (&drawings == &legend ? 1 : 0.85) * drawing.width,
          drawing.canvas.body());
      next.x += drawing.width;
      bottom = std::max(bottom, next.y + drawing.height);
    }
  };
  add_rows(panels, row_width, figure.pictures);
  add_rows(legend, width - 12, figure.legend);
  whole.text({12, 21}, figure.title, 15, R"(font-weight="bold")");
  whole.text({12, bottom + 16}, figure.tally, 11, R"(fill="#555")");
  figure.svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" )"
      R"(height="{1:.0f}" font-family="Helvetica, Arial, sans-serif" role="img">)"
      "\n<title>{2}</title>\n<desc>{3}</desc>\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{4}</svg>\n",
      width, bottom + 26, escaped(figure.title), escaped(figure.caption), whole.body());
  return figure;
}

}  // namespace tacit
