// Places values along an axis, and picks its ticks.
#pragma once

#include <string>
#include <vector>

namespace tacit {

struct AxisSpec {
  std::string label;
  bool logarithmic = false;
  double floor = 0;  // On a logarithmic axis, values up to this share a slot at the low end.
  std::vector<std::string> categories = {};  // The values are then indices of these.
};

class Axis {
 public:
  struct Tick {
    double place;
    std::string label;
  };

  // Infinity gets a slot of its own at the high end.
  Axis(AxisSpec spec, const std::vector<double>& values);

  // From 0 to 1.
  double place(double value) const;
  std::vector<Tick> ticks() const;

 private:
  bool is_floored(double value) const { return spec_.logarithmic && value <= spec_.floor; }
  double scaled(double value) const;

  AxisSpec spec_;
  double low_, high_;  // Scaled.
  bool has_floor_ = false;
  bool has_infinity_ = false;
  bool has_others_ = false;
};

}  // namespace tacit
