#include "host/data/traces/piece_means.h"

#include <cmath>

#include "core/stop_scope.h"

namespace tacit {

PieceMeans piece_means(const Episodes& file, std::size_t variable) {
  stop_if_requested();
  PieceMeans means;
  for (const Episodes::Episode& episode : file.episodes) {
    const auto count = static_cast<double>(episode.transitions.size());
    double level = 0;
    double change = 0;
    for (const std::size_t row : episode.transitions) {
      level += file.row(row)[variable];
      change += std::abs(file.row(row + 1)[variable] - file.row(row)[variable]);
    }
    means.levels.push_back(level / count);
    means.changes.push_back(change / count);
    for (const std::size_t row : episode.transitions) {
      const double offset = file.row(row)[variable] - means.levels.back();
      means.variance_within += offset * offset / count;
    }
  }
  means.variance_within /= static_cast<double>(file.episodes.size());
  return means;
}

}  // namespace tacit
