// Plain work on lists of numbers. Sums run in order, so each gives the same bits everywhere.
#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace tacit {

inline std::vector<double> entries_at(std::span<const double> table, std::span<const int> places) {
  std::vector<double> entries;
  for (const int place : places) entries.push_back(table[place]);
  return entries;
}

inline double dot_product(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

inline double series_mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline double autocovariance(std::span<const double> values, double centre, std::size_t lag) {
  double sum = 0;
  for (std::size_t i = lag; i < values.size(); ++i)
    sum += (values[i] - centre) * (values[i - lag] - centre);
  return sum / static_cast<double>(values.size());
}

}  // namespace tacit
