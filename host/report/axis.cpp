#include "host/report/axis.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tacit {
namespace {

constexpr double kEdge = 0.04;
constexpr double kSlot = 0.13;

std::string tick_label(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  std::string label = fmt::format("{:.6g}", value);
  if (size < 1e-3 || size >= 1e5) label = fmt::format("{:.3e}", value);
  const std::size_t power = label.find('e');
  if (power == std::string::npos) return label;
  std::string digits = label.substr(0, label.find_last_not_of('0', power - 1) + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits + "e" + std::to_string(std::stoi(label.substr(power + 1)));
}

}  // namespace

Axis::Axis(AxisSpec spec, const std::vector<double>& values)
    : spec_(std::move(spec)), low_(HUGE_VAL), high_(-HUGE_VAL) {
  for (const double value : values) {
    has_floor_ = has_floor_ || is_floored(value);
    has_infinity_ = has_infinity_ || value == HUGE_VAL;
    if (!std::isfinite(value) || is_floored(value)) continue;
    has_others_ = true;
    low_ = std::min(low_, scaled(value));
    high_ = std::max(high_, scaled(value));
  }
  if (!has_others_) low_ = high_ = 0;
  if (spec_.logarithmic) {
    low_ = std::floor(low_ + 1e-9);
    high_ = std::ceil(high_ - 1e-9);
  }
  // Round-off must not be blown up to fill the axis.
  const double least = std::max(1e-3 * std::abs(low_), 1e-9);
  if (high_ - low_ < least) {
    const double padding = spec_.logarithmic || std::abs(low_) < 1e-6 ? 1 : 50 * least;
    low_ -= padding;
    high_ += padding;
  } else if (!spec_.logarithmic) {
    // A round value just beyond the data, such as 0, then gets its tick.
    const double padding = (high_ - low_) / 50;
    low_ -= padding;
    high_ += padding;
  }
}

double Axis::scaled(double value) const { return spec_.logarithmic ? std::log10(value) : value; }

double Axis::place(double value) const {
  if (!spec_.categories.empty())
    return (value + 0.5) / static_cast<double>(spec_.categories.size());
  if (is_floored(value) || value == -HUGE_VAL) return kEdge;
  if (value == HUGE_VAL) return 1 - kEdge;
  const double first = kEdge + (has_floor_ ? kSlot : 0);
  const double last = 1 - kEdge - (has_infinity_ ? kSlot : 0);
  return first + (last - first) * (scaled(value) - low_) / (high_ - low_);
}

std::vector<Axis::Tick> Axis::ticks() const {
  std::vector<Tick> ticks;
  for (const std::string& category : spec_.categories) {
    ticks.push_back({place(static_cast<double>(ticks.size())), category});
  }
  if (!ticks.empty()) return ticks;
  if (has_floor_) ticks.push_back({kEdge, spec_.floor > 0 ? "≤" + tick_label(spec_.floor) : "0"});
  if (has_infinity_) ticks.push_back({1 - kEdge, "inf"});
  if (!has_others_) return ticks;
  const double wanted = (high_ - low_) / 5;
  double step = std::ceil(wanted);
  if (!spec_.logarithmic) {
    const double decade = std::pow(10, std::floor(std::log10(wanted)));
    step = decade * (wanted <= 1.2 * decade   ? 1
                     : wanted <= 2.6 * decade ? 2
                     : wanted <= 6 * decade   ? 5
                                              : 10);
  }
  for (auto i = std::llround(std::ceil(low_ / step - 1e-6)); i * step <= high_ + 1e-6 * step; ++i) {
    const double value = spec_.logarithmic ? std::pow(10, i * step) : i * step;
    if (!is_floored(value * (1 - 1e-9))) ticks.push_back({place(value), tick_label(value)});
  }
  return ticks;
}

}  // namespace tacit
