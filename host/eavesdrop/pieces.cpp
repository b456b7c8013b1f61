#include "host/eavesdrop/pieces.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "irl/distances.h"
#include "privacy/confidence.h"

namespace tacit {
namespace {

constexpr std::size_t kPiecesOfATrace = 90;
constexpr std::size_t kLeastPieceSteps = 4;
constexpr std::size_t kLeastStretches = 8;

// Whether some variable begins each episode where the one before left it.
bool episodes_continue(const Trajectories& file) {
  const std::size_t joints = file.episodes.size() - 1;
  if (joints < 4) return false;
  const double telling = normal_quantile(1 - 0.002 / static_cast<double>(file.variables.size()));
  for (std::size_t variable = 0; variable < file.variables.size(); ++variable) {
    std::vector<double> ends, starts;
    for (std::size_t i = 0; i < joints; ++i) {
      ends.push_back(file.row(file.episodes[i].transitions.back() + 1)[variable]);
      starts.push_back(file.row(file.episodes[i + 1].transitions.front())[variable]);
    }
    // Fisher's score of a correlation.
    if (std::atanh(correlation(ends, starts)) * std::sqrt(joints - 3) > telling) return true;
  }
  return false;
}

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

// `piece_of` numbers a transition's piece, from its row and its place in the episode. The pieces of
// an episode keep it as their group.
template <class PieceOf>
void cut_episodes(Trajectories& file, double period, PieceOf piece_of) {
  std::vector<Trajectories::Episode> pieces;
  for (const Trajectories::Episode& episode : file.episodes) {
    double last = NAN;
    for (std::size_t i = 0; i < episode.transitions.size(); ++i) {
      const double piece = piece_of(episode.transitions[i], i);
      if (piece != std::exchange(last, piece))
        pieces.push_back({std::to_string(pieces.size()), {}, episode.unit(), piece * period});
      pieces.back().transitions.push_back(episode.transitions[i]);
    }
  }
  file.episodes = std::move(pieces);
}

std::size_t count_transitions(const Trajectories& file) {
  std::size_t count = 0;
  for (const Trajectories::Episode& episode : file.episodes) count += episode.transitions.size();
  return count;
}

// How many neighbours in a row to join, so that the means of such stretches are about independent:
// twice what the integrated autocorrelation time has above 1.
std::size_t stretch_for(const std::vector<double>& series) {
  const auto count = static_cast<double>(series.size());
  const double mean = std::accumulate(series.begin(), series.end(), 0.0) / count;
  const auto covariance = [&](std::size_t lag) {
    double sum = 0;
    for (std::size_t i = lag; i < series.size(); ++i)
      sum += (series[i] - mean) * (series[i - lag] - mean);
    return sum;
  };
  const double variance = covariance(0);
  if (!(variance > 1e-20 * mean * mean * count)) return 1;
  double excess = 0;
  // Past this, too few stretches are left in any case.
  for (std::size_t lag = 1; lag < series.size() && 2 * excess * kLeastStretches <= count; ++lag) {
    const double alike = covariance(lag) / variance;
    if (alike <= 0) break;
    excess += 2 * alike;
  }
  return std::max<std::size_t>(1, std::lround(2 * excess));
}

// For one variable, by its level and by the size of its changes.
std::pair<std::size_t, std::size_t> stretches_for(const Trajectories& file, std::size_t variable) {
  std::vector<double> levels, changes;
  for (const Trajectories::Episode& episode : file.episodes) {
    double level = 0;
    double change = 0;
    for (const std::size_t row : episode.transitions) {
      level += file.row(row)[variable];
      change += std::abs(file.row(row + 1)[variable] - file.row(row)[variable]);
    }
    levels.push_back(level / static_cast<double>(episode.transitions.size()));
    changes.push_back(change / static_cast<double>(episode.transitions.size()));
  }
  return {stretch_for(levels), stretch_for(changes)};
}

void join_into_stretches(Comparison& comparison, const std::vector<Trajectories*>& runs) {
  std::size_t stretch = 1;
  std::size_t fewest = SIZE_MAX;
  for (const Trajectories* run : runs) fewest = std::min(fewest, run->episodes.size());
  std::vector<std::string> wandering;
  for (std::size_t variable = 0; variable < comparison.variables(); ++variable) {
    std::size_t by_level = 1;
    for (const Trajectories* run : runs) {
      const auto [level, change] = stretches_for(*run, variable);
      by_level = std::max(by_level, level);
      stretch = std::max(stretch, change);
    }
    const bool wanders = fewest / by_level < kLeastStretches;
    comparison.wanders.push_back(wanders);
    if (wanders) wandering.push_back(quote(comparison.typed_name(runs[0]->variables[variable])));
    if (!wanders) stretch = std::max(stretch, by_level);
  }
  comparison.is_chained = true;
  comparison.has_independent_units = fewest / stretch >= kLeastStretches / 2;
  stretch = std::min(stretch, fewest / kLeastUnits);
  for (Trajectories* run : runs) {
    const std::size_t count = run->episodes.size();
    for (std::size_t i = 0; i < count; ++i)
      run->episodes[i].group = std::to_string(i * (count / stretch) / count);
  }
  if (wandering.empty()) return;
  comparison.notes.push_back(fmt::format(
      "The level of {} wanders too slowly for runs of this length to show where it settles, so "
      "only its changes are compared.",
      fmt::join(wandering, ", ")));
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
    if (period) {
      cut_episodes(file, *period, [&](std::size_t row, std::size_t /*place*/) {
        return std::floor(file.steps[row] / *period);
      });
    } else if (cuts_anywhere) {
      cut_episodes(file, 0, [&](std::size_t /*row*/, std::size_t place) {
        return std::floor(static_cast<double>(place) / static_cast<double>(piece_steps));
      });
    }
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
