#include "privacy/histogram_kl.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

std::vector<double> visits_of(const Histogram& histogram, int cells) {
  std::vector<double> visits(cells, 0.0);
  for (std::size_t i = 0; i < histogram.keys.size(); ++i) {
    visits[histogram.keys[i] / cells] += histogram.counts[i];
  }
  return visits;
}

double count_of(const Histogram& histogram, std::int32_t key) {
  const auto found = std::lower_bound(histogram.keys.begin(), histogram.keys.end(), key);
  const bool present = found != histogram.keys.end() && *found == key;
  return present ? histogram.counts[found - histogram.keys.begin()] : 0;
}

}  // namespace

double histogram_kl(const Histogram& own, const Histogram& reference, int cells) {
  constexpr double kSmoothing = 0.001;
  const std::vector<double> own_visits = visits_of(own, cells);
  const std::vector<double> reference_visits = visits_of(reference, cells);
  double nats = 0;
  double transitions = 0;
  for (std::size_t i = 0; i < own.keys.size(); ++i) {
    const int from = own.keys[i] / cells;
    const double count = own.counts[i];
    const double expected = (count_of(reference, own.keys[i]) + kSmoothing) /
                            (reference_visits[from] + kSmoothing * cells);
    nats += count * std::log(count / own_visits[from] / expected);
    transitions += count;
  }
  return nats / transitions;
}

}  // namespace tacit
