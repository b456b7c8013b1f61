// How lines look. A method or a penalty has one colour in every figure of every report. Lines also
// differ in marker and dash, so colour is never needed to tell two apart.
#pragma once

#include <string>

namespace tacit {

struct Style {
  std::string colour;
  int pattern = 0;  // Picks the marker and the dash.
  bool hollow = false;

  const char* dash() const;
};

// Of a method or a penalty. Any other name gets a colour that none of those has, by its
// place among the names that it is drawn with.
Style style_of(const std::string& name, std::size_t place = 0);

// For values that have an order, such as λ: from dark to light.
Style ordered_style(std::size_t place, std::size_t count);

// The grey of a chance level, or of another yardstick.
Style level_style(int pattern = 1);

}  // namespace tacit
