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

std::string Canvas::finish(const Figure& figure, double width, double height) const {
  width = std::max({width, text_width(figure.title, 16) + 24, text_width(figure.tally, 11) + 24});
  Canvas frame;
  frame.text({12, 21}, figure.title, 15, R"(font-weight="bold")");
  frame.text({12, height + 16}, figure.tally, 11, R"(fill="#555")");
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" )"
      R"(height="{1:.0f}" font-family="Helvetica, Arial, sans-serif" role="img">)"
      "\n<title>{2}</title>\n<desc>{3}</desc>\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{4}{5}</svg>\n",
      width, height + 26, escaped(figure.title), escaped(figure.caption), frame.body_, body_);
}

}  // namespace tacit
