#include "host/data/traces/pieces.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/traces/stretches.h"

namespace tacit {
namespace {

constexpr std::size_t kPiecesOfATrace = 90;
constexpr std::size_t kLeastPieceSteps = 4;

void put_in_numbered_order(Trajectories& file) {
  const auto number = [](const Trajectories::Episode& episode) {
    return parse_number(episode.name).value_or(NAN);
  };
  if (std::any_of(file.episodes.begin(), file.episodes.end(),
                  [&](const auto& episode) { return std::isnan(number(episode)); }))
    return;
  std::stable_sort(file.episodes.begin(), file.episodes.end(),
                   [&](const auto& a, const auto& b) { return number(a) < number(b); });
}

// Every `length` of the file's times, or else every `length` steps from an episode's first, lost
// ones included. The pieces of an episode keep it as their group.
void cut_episodes(Trajectories& file, double length, bool by_clock) {
  std::vector<Trajectories::Episode> pieces;
  for (const Trajectories::Episode& episode : file.episodes) {
    double last = NAN;
    double steps = -1;
    std::size_t next_row = episode.transitions.front();
    for (const std::size_t row : episode.transitions) {
      const double time = file.times[row];
      const double stride = file.times[row + 1] - time;
      const double lost = row == next_row ? 0 : std::round((time - file.times[next_row]) / stride);
      steps += 1 + (std::isfinite(lost) ? std::max(lost, 0.0) : 0);
      next_row = row + 1;
      const double piece = std::floor((by_clock ? time : steps) / length);
      const double start = by_clock ? piece * length : time - std::fmod(steps, length) * stride;
      if (piece != std::exchange(last, piece))
        pieces.push_back({std::to_string(pieces.size()), {}, episode.unit(), start});
      pieces.back().transitions.push_back(row);
    }
  }
  file.episodes = std::move(pieces);
}

std::size_t count_transitions(const Trajectories& file) {
  std::size_t count = 0;
  for (const Trajectories::Episode& episode : file.episodes) count += episode.transitions.size();
  return count;
}

}  // namespace

void form_independent_units(Comparison& comparison, std::optional<double> period) {
  std::vector<Trajectories*> runs;
  std::size_t piece_steps = SIZE_MAX;
  for (Trajectories& file : comparison.files) {
    if (file.episodes.size() < kLeastUnits) {
      runs.push_back(&file);
      piece_steps = std::min(piece_steps,
                             std::max(count_transitions(file) / kPiecesOfATrace, kLeastPieceSteps));
      continue;
    }
    if (!file.group_column.empty()) continue;
    put_in_numbered_order(file);
    if (!episodes_continue(file)) continue;
    runs.push_back(&file);
    comparison.notes.push_back("The episodes of " + valid_text(file.file) +
                               " continue each other, so they count as pieces of one run.");
  }
  const bool cuts_anywhere = !period && piece_steps != SIZE_MAX;
  if (cuts_anywhere) {
    comparison.has_clock = false;
    comparison.notes.push_back(fmt::format(
        "With so few episodes, the traces are cut into pieces of {} steps. If they have a rhythm, "
        "such as a day of 24 steps, --period lets the classifier use it.",
        piece_steps));
  }
  for (Trajectories& file : comparison.files) {
    if (period || cuts_anywhere)
      cut_episodes(file, period.value_or(static_cast<double>(piece_steps)), period.has_value());
    if (file.episodes.size() >= kLeastUnits) continue;
    throw InputError(
        file.file,
        fmt::format("it has {} {}, and needs {}: the classifier is scored on some that "
                    "it did not train on",
                    file.episodes.size(),
                    period ? "periods" : fmt::format("pieces of up to {} steps", piece_steps),
                    kLeastUnits));
  }
  if (!runs.empty()) join_into_stretches(comparison, runs);
}

}  // namespace tacit
