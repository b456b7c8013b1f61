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
  std::string svg = {};    // The whole, for a file.
  // The same as separate pictures, which a page fits to its width.
  std::string pictures = {}, legend = {};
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
  void dot(Point at, std::string_view colour);
  void place(Point corner, const Canvas& other);

  const std::string& body() const { return body_; }

 private:
  std::string body_;
};

// A panel of a figure, or an entry of its legend.
struct Drawing {
  double width, height;
  Canvas canvas = {};
};

// Fills the figure's `svg`, `pictures` and `legend`. The file has so many columns.
Figure arranged(Figure figure, const std::vector<Drawing>& panels, int columns,
                const std::vector<Drawing>& legend = {});

}  // namespace tacit
