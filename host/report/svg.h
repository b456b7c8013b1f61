// A figure, and the few marks of SVG that figures are drawn with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/report/styles.h"

namespace tacit {

struct Figure {
  std::string name;  // Of its file.
  std::string title;
  std::string caption;
  std::string tally = {};  // Of failed and degenerate runs.
  std::string svg = {};
};

// As text in HTML or XML, whatever it holds.
std::string escaped(std::string_view text);

// Roughly, in pixels.
double text_width(std::string_view text, double size);
// With an ellipsis, if it is wider.
std::string fitted(std::string text, double size, double width);

class Canvas {
 public:
  struct Point {
    double x, y;
  };

  // `attributes` are SVG's own, and never a user's text.
  void text(Point at, std::string_view words, double size, std::string_view attributes = "");
  void line(const std::vector<Point>& points, std::string_view colour, double width,
            std::string_view dash = "none");
  void area(const std::vector<Point>& points, std::string_view colour);
  void box(Point corner, double width, double height, std::string_view colour);
  void marker(Point at, const Style& style);

  // With the figure's title above and its tally below. `height` is where the drawing ends.
  std::string finish(const Figure& figure, double width, double height) const;

  static constexpr double kTop = 34;  // Where a drawing may begin.

 private:
  std::string body_;
};

}  // namespace tacit
