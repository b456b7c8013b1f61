#include "host/eavesdrop/summaries.h"

#include <algorithm>
#include <cmath>

#include "core/stop_scope.h"
#include "privacy/series_summary.h"

namespace tacit {
namespace {

constexpr double kMostDetail = 48;  // A day of half hours.
// Many variables share this, so that time and memory grow slowly with their number.
constexpr double kDetailOfAll = 96;

double share_point(std::vector<double> values, double share) {
  const auto point = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), point, values.end());
  return *point;
}

}  // namespace

Summaries::Summaries(const Comparison& comparison, int length)
    : comparison_(comparison), length_(length) {
  std::vector<double> step_times, durations;
  for (const Episodes& file : comparison.files) {
    for (const Trajectories::Episode& episode : file.episodes) {
      const std::size_t first = episode.transitions.front();
      step_times.push_back(file.times[first + 1] - file.times[first]);
      durations.push_back(file.times[episode.transitions.back() + 1] -
                          (comparison.has_clock ? episode.start : file.times[first]));
    }
  }
  step_time_ = share_point(std::move(step_times), 0.5);
  duration_ =
      length == kWholeEpisodes ? share_point(std::move(durations), 0.9) : length * step_time_;
  detail_ =
      static_cast<int>(std::min({std::round(duration_ / step_time_), kMostDetail,
                                 kDetailOfAll / static_cast<double>(comparison.variables())}));
  std::vector<double> example;
  append(0, {&comparison.files[0].episodes.front(), 0, 1, 0}, example);
  size_ = example.size();
}

void Summaries::append(int side, const Window& window, std::vector<double>& examples) const {
  const Episodes& file = comparison_.files[side];
  const std::span rows = window.rows();
  const bool follows_clock = comparison_.has_clock && length_ == kWholeEpisodes;
  const double origin = follows_clock ? window.episode->start : file.times[rows.front()];
  Readings series{std::vector<double>(rows.size()), std::vector<double>(rows.size()), {}};
  for (const std::size_t row : rows)
    series.times.push_back((file.times[row] - origin + step_time_ / 2) / duration_);
  for (std::size_t variable = 0; variable < comparison_.variables(); ++variable) {
    stop_if_requested();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      series.before[i] = file.row(rows[i])[variable];
      series.after[i] = file.row(rows[i] + 1)[variable];
    }
    summarise_series(series, detail_, comparison_.shows_level(variable), examples);
  }
  if (comparison_.has_clock && !follows_clock) examples.push_back(origin - window.episode->start);
  if (comparison_.shows_length) examples.push_back(window.length);
}

}  // namespace tacit
