#include "host/eavesdrop/features.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/stop_scope.h"

namespace tacit {
namespace {

// Waves over the episode let a small net pick out one hour of a day.
constexpr int kWaves = 4;

// Many variables leave little data for each weight, and show much of their past already.
std::size_t earlier_changes(const Comparison& comparison) {
  return comparison.variables() <= 4 ? 3 : comparison.variables() <= 16 ? 1 : 0;
}

double time_of(const Episodes& file, const Window& step) {
  return file.times[step.episode->transitions[step.first] + 1] - step.episode->start;
}

}  // namespace

std::size_t Features::size_for(const Comparison& comparison) {
  return (2 + earlier_changes(comparison)) * comparison.variables() +
         (comparison.has_clock ? 1 + 2 * kWaves : 0);
}

Features::Features(const Comparison& comparison, const std::array<Windows, 2>& training)
    : comparison_(comparison), means_(size_for(comparison)), scales_(size()) {
  for (const int side : {0, 1}) {
    for (const Window& step : training[side])
      horizon_ = std::max(horizon_, time_of(comparison.files[side], step));
  }
  const auto count = static_cast<double>(training[0].size() + training[1].size());
  std::vector<double> raw;
  const auto each_value = [&](auto visit) {
    for (const int side : {0, 1}) {
      for (const Window& step : training[side]) {
        stop_if_requested();
        read(side, step, raw);
        for (std::size_t i = 0; i < size(); ++i) visit(i, raw[i]);
      }
    }
  };
  each_value([&](std::size_t i, double value) { means_[i] += value / count; });
  each_value([&](std::size_t i, double value) {
    scales_[i] += (value - means_[i]) * (value - means_[i]) / count;
  });
  for (std::size_t i = 0; i < size(); ++i) {
    const double deviation = std::sqrt(scales_[i]);
    scales_[i] = deviation > 1e-9 * std::abs(means_[i]) ? 1 / deviation : 0;
  }
}

void Features::append(int side, std::span<const Window> steps, std::vector<float>& examples) const {
  std::vector<double> raw;
  for (const Window& step : steps) {
    read(side, step, raw);
    for (std::size_t i = 0; i < size(); ++i) {
      const double scaled = (raw[i] - means_[i]) * scales_[i];
      examples.push_back(static_cast<float>(std::clamp(scaled, -30.0, 30.0)));
    }
  }
}

void Features::read(int side, const Window& step, std::vector<double>& raw) const {
  const Episodes& file = comparison_.files[side];
  const std::vector<std::size_t>& rows = step.episode->transitions;
  const std::size_t row = rows[step.first];
  raw.clear();
  for (std::size_t i = 0; i < comparison_.variables(); ++i)
    raw.push_back(comparison_.shows_level(i) ? file.row(row)[i] : 0);
  for (std::size_t back = 0; back <= earlier_changes(comparison_); ++back) {
    const bool is_seen = back <= step.first && rows[step.first - back] == row - back;
    for (std::size_t i = 0; i < comparison_.variables(); ++i)
      raw.push_back(is_seen ? file.row(row - back + 1)[i] - file.row(row - back)[i] : 0);
  }
  if (!comparison_.has_clock) return;
  const double share = time_of(file, step) / horizon_;
  raw.push_back(share);
  const std::complex<double> turn = std::polar(1.0, 2 * std::numbers::pi * share);
  std::complex<double> wave = 1;
  for (int count = 0; count < kWaves; ++count) {
    wave *= turn;
    raw.push_back(wave.imag());
    raw.push_back(wave.real());
  }
}

}  // namespace tacit
