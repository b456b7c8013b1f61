#include "host/data/traces/stretches.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/text.h"
#include "host/data/traces/piece_means.h"
#include "irl/distances.h"
#include "irl/vectors.h"
#include "privacy/auc.h"
#include "privacy/confidence.h"

namespace tacit {
namespace {

// With fewer, a run does not show where a variable settles.
constexpr double kLeastStretches = 8;

using PieceSeries = std::vector<double> PieceMeans::*;

// The share of a run to join, so that the means of such stretches are about independent: twice what
// the integrated autocorrelation time has above 1.
double stretch_share(const std::vector<double>& series) {
  const double mean = series_mean(series);
  const double variance = autocovariance(series, mean, 0);
  double excess = 0;
  const bool varies = variance > 1e-20 * mean * mean;
  // Far lags are sampled, so that a long memory does not take the square of the run's length.
  for (std::size_t lag = 1; varies && lag < series.size(); lag += 1 + lag / 32) {
    const double alike = autocovariance(series, mean, lag) / variance;
    if (alike <= 0) break;
    const std::size_t lags = 1 + lag / 32;
    excess += 2 * alike * static_cast<double>(lags);
  }
  return std::max(1.0, std::round(2 * excess)) / static_cast<double>(series.size());
}

// Noise in each piece hides a slow drift, so the means of longer parts are asked too. A short run
// cannot show that it has none.
bool may_drift(const std::vector<double>& series) {
  constexpr std::size_t kParts = 24;
  if (static_cast<double>(series.size()) < 2 * kLeastStretches) return true;
  std::vector<double> parts;
  const std::size_t size = std::max<std::size_t>(1, series.size() / kParts);
  for (auto first = series.begin(); series.end() - first >= static_cast<std::ptrdiff_t>(size);
       first += size)
    parts.push_back(std::accumulate(first, first + size, 0.0));
  return std::max(stretch_share(series), stretch_share(parts)) * kLeastStretches > 1;
}

// A level that moves more from piece to piece than within one, and has no time to settle.
bool is_like_a_walk(const PieceMeans& means) {
  return stretch_share(means.levels) * kLeastStretches > 1 &&
         autocovariance(means.levels, series_mean(means.levels), 0) > means.variance_within;
}

// Whether this mean alone helps to tell the files apart.
bool separates(const std::array<PieceMeans, 2>& means, PieceSeries series) {
  const double origin = (means[0].*series).front();
  SideScores scores;
  for (const int side : {0, 1}) {
    for (const double value : means[side].*series)
      scores[side].push_back(static_cast<float>(std::clamp(value - origin, -1e38, 1e38)));
  }
  return std::abs(plain_auc(std::move(scores)) - 0.5) > 0.1;
}

}  // namespace

bool episodes_continue(const Episodes& file) {
  const std::size_t joints = file.episodes.size() - 1;
  if (joints < 4) return false;
  const double telling = normal_quantile(1 - 0.001 / static_cast<double>(file.variables.size()));
  // By Fisher's score of a correlation.
  const auto are_tied = [&](std::span<const double> first, std::span<const double> second) {
    return std::atanh(correlation(first, second)) * std::sqrt(joints - 3) > telling;
  };
  const auto lasts = [&](std::span<const double> series) {
    return are_tied(series.first(joints), series.last(joints));
  };
  for (std::size_t variable = 0; variable < file.variables.size(); ++variable) {
    std::vector<double> ends, starts;
    for (std::size_t i = 0; i < joints; ++i) {
      ends.push_back(file.row(file.episodes[i].transitions.back() + 1)[variable]);
      starts.push_back(file.row(file.episodes[i + 1].transitions.front())[variable]);
    }
    const PieceMeans means = piece_means(file, variable);
    if (are_tied(ends, starts) || lasts(means.levels) || lasts(means.changes)) return true;
  }
  return false;
}

void join_into_stretches(Comparison& comparison, std::span<Trajectories* const> runs) {
  const auto side_of = [&](const Trajectories* run) { return run - comparison.files.data(); };
  double share = 0;
  std::vector<std::string> wandering;
  for (std::size_t variable = 0; variable < comparison.variables(); ++variable) {
    const std::array means = {piece_means(comparison.files[0], variable),
                              piece_means(comparison.files[1], variable)};
    // If one agent made both runs, they have one memory.
    const auto share_by = [&](PieceSeries series) {
      double sum = 0;
      for (const Trajectories* run : runs) sum += stretch_share(means[side_of(run)].*series);
      return sum / static_cast<double>(runs.size());
    };
    const auto in_some_run = [&](auto holds) {
      return std::any_of(runs.begin(), runs.end(),
                         [&](const Trajectories* run) { return holds(means[side_of(run)]); });
    };
    const auto could_mislead = [&](PieceSeries series) {
      return separates(means, series) &&
             in_some_run([&](const PieceMeans& own) { return may_drift(own.*series); });
    };
    const bool wanders = in_some_run(is_like_a_walk);
    comparison.wanders.push_back(wanders);
    if (wanders) wandering.push_back(quote(comparison.typed_name(runs[0]->variables[variable])));
    share = std::max(
        {share, share_by(&PieceMeans::changes), wanders ? 0 : share_by(&PieceMeans::levels)});
    comparison.drifts.push_back(could_mislead(&PieceMeans::changes)              ? Drift::kScale
                                : !wanders && could_mislead(&PieceMeans::levels) ? Drift::kLevel
                                                                                 : Drift::kNone);
  }
  // Every fold gets as many.
  const std::size_t wanted =
      kFolds * std::max<std::size_t>(1, static_cast<std::size_t>(1 / share) / kFolds);
  for (Trajectories* run : runs) {
    comparison.is_run[side_of(run)] = true;
    const std::size_t count = run->episodes.size();
    for (std::size_t i = 0; i < count; ++i)
      run->episodes[i].group = std::to_string(i * std::min(wanted, count) / count);
  }
  if (wandering.empty()) return;
  comparison.notes.push_back(fmt::format(
      "The level of {} wanders too slowly for runs of this length to show where it settles, so "
      "only its changes are compared.",
      fmt::join(wandering, ", ")));
}

}  // namespace tacit
