#include "privacy/series_summary.h"

#include <algorithm>
#include <cmath>

#include "irl/vectors.h"

namespace tacit {
namespace {

constexpr int kSeriesParts = 8;
constexpr int kSeriesLags = 6;

// A part with no reading gets the whole's mean.
void append_means_in_time(const std::vector<double>& values, const std::vector<double>& times,
                          int parts, std::vector<double>& summary) {
  if (parts < 2) return;
  const auto part_of = [&](std::size_t i) {
    return static_cast<int>(std::clamp(times[i] * parts, 0.0, parts - 1.0));
  };
  const double whole = series_mean(values);
  std::size_t next = 0;
  for (int part = 0; part < parts; ++part) {
    const std::size_t first = next;
    double sum = 0;
    while (next < values.size() && part_of(next) <= part) sum += values[next++];
    summary.push_back(next > first ? sum / static_cast<double>(next - first) : whole);
  }
}

// Evenly spread, with the least and the greatest. Of a long series, a sample gives those between.
void append_sorted(const std::vector<double>& values, int count, std::vector<double>& summary) {
  constexpr std::size_t kSample = 509;  // A prime, so that the sample follows no usual period.
  if (count < 2) return;
  std::vector<double> sorted(std::min(values.size(), kSample));
  for (std::size_t i = 0; i < sorted.size(); ++i)
    sorted[i] = values[i * values.size() / sorted.size()];
  std::sort(sorted.begin(), sorted.end());
  if (sorted.size() < values.size()) {
    const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
    sorted.front() = *least;
    sorted.back() = *greatest;
  }
  for (int i = 0; i < count; ++i)
    summary.push_back(sorted[(2 * i * (sorted.size() - 1) + count - 1) / (2 * (count - 1))]);
}

// The last bits of a difference would give away the level that it was taken at.
double without_last_bits(double difference) {
  return std::abs(difference) < 1e30 && std::abs(difference) > 1e-30
             ? static_cast<float>(difference)
             : difference;
}

}  // namespace

void summarise_series(const Readings& series, int detail, bool shows_level,
                      std::vector<double>& summary) {
  std::vector<double> values = series.before;
  std::vector<double> changes(values.size());
  std::vector<double> sizes(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    changes[i] = without_last_bits(series.after[i] - series.before[i]);
    sizes[i] = std::abs(changes[i]);
    if (!shows_level) values[i] = without_last_bits(values[i] - series.before[0]);
  }
  const double mean = series_mean(values);
  const double drift = series_mean(changes);
  summary.insert(summary.end(), {mean, autocovariance(values, mean, 0), drift, series_mean(sizes)});
  if (detail < 2) return;

  summary.push_back(values.back() + changes.back());
  append_means_in_time(values, series.times, detail, summary);
  const int parts = std::min(detail / 3, kSeriesParts);
  append_means_in_time(values, series.times, parts, summary);
  append_means_in_time(sizes, series.times, parts, summary);
  append_sorted(values, detail, summary);
  append_sorted(changes, detail, summary);
  append_sorted(sizes, detail / 2, summary);
  const double energy = autocovariance(changes, 0, 0);
  for (int lag = 1; lag <= std::min(detail / 2, kSeriesLags); ++lag)
    summary.push_back(energy > 0 ? autocovariance(changes, 0, lag) / energy : 0);
}

}  // namespace tacit
