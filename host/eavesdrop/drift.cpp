#include "host/eavesdrop/drift.h"

#include <algorithm>

#include "host/data/traces/piece_means.h"

namespace tacit {
namespace {

// Neighbouring pieces share a row, and each needs its own form of that row.
Trajectories with_separate_pieces(const Trajectories& file) {
  Trajectories copy{{.variables = file.variables, .episodes = file.episodes}, file.file};
  const auto add_row = [&](std::size_t row) {
    copy.observations.insert(copy.observations.end(), file.row(row),
                             file.row(row) + file.variables.size());
    copy.times.push_back(file.times[row]);
  };
  for (Trajectories::Episode& piece : copy.episodes) {
    std::size_t last_row = SIZE_MAX;
    for (std::size_t& row : piece.transitions) {
      if (row != last_row) add_row(row);
      last_row = row + 1;
      row = copy.times.size() - 1;
      add_row(last_row);
    }
  }
  return copy;
}

void steady_pieces(Episodes& file, std::size_t variable, Drift drift) {
  const PieceMeans means = piece_means(file, variable);
  for (std::size_t i = 0; i < file.episodes.size(); ++i) {
    const std::vector<std::size_t>& rows = file.episodes[i].transitions;
    const double scale = drift == Drift::kScale && means.changes[i] > 0 ? means.changes[i] : 1;
    for (std::size_t row = rows.front(); row <= rows.back() + 1; ++row) {
      double& value = file.observations[row * file.variables.size() + variable];
      value = std::clamp((value - means.levels[i]) / scale, -1e100, 1e100);
    }
  }
}

}  // namespace

std::optional<Comparison> without_drift(const Comparison& comparison) {
  const std::vector<Drift>& drifts = comparison.drifts;
  if (std::all_of(drifts.begin(), drifts.end(), [](Drift drift) { return drift == Drift::kNone; }))
    return std::nullopt;
  Comparison steady{.files = {with_separate_pieces(comparison.files[0]),
                              with_separate_pieces(comparison.files[1])},
                    .wanders = comparison.wanders,
                    .has_clock = comparison.has_clock,
                    .is_run = comparison.is_run};
  for (Trajectories& file : steady.files) {
    for (std::size_t variable = 0; variable < drifts.size(); ++variable) {
      if (drifts[variable] != Drift::kNone) steady_pieces(file, variable, drifts[variable]);
    }
  }
  return steady;
}

}  // namespace tacit
