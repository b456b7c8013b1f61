#include "host/data/traces/trajectory_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/text.h"
#include "host/data/traces/row_order.h"

namespace tacit {
namespace {

using TraceRows = std::span<const std::uint32_t>;

// A recorder's jitter must not move midnight, so an interval that nearly divides a day does so.
double even_interval(double seconds) {
  const double whole = std::round(seconds);
  for (const double unit : {3600.0, 60.0, 1.0}) {
    const double near = unit * std::round(whole / unit);
    if (near > 0 && std::abs(near - seconds) <= 0.02 * near && std::fmod(kSecondsPerDay, near) == 0)
      return near;
  }
  return seconds;
}

// Summer time there begins in the last days of March, and ends in the last days of October.
bool may_be_in_london(const Clock& clock) {
  for (std::size_t row = 0; row < clock.utc_offsets.size(); ++row) {
    const double day = std::fmod(clock.times[row] / kSecondsPerDay, 365.2425);
    const bool fits = clock.utc_offsets[row] == 0
                          ? day < 92 || day > 295
                          : clock.utc_offsets[row] == 3600 && day > 81 && day < 306;
    if (!fits) return false;
  }
  return !clock.utc_offsets.empty();
}

// How the rows of one recording become steps and transitions.
class StepCounter {
 public:
  StepCounter(const Traces& traces, Trajectories& read)
      : clock_(traces.clock()), interval_(traces.usual_interval()) {
    if (clock_ == nullptr) return;
    const bool is_in_seconds = clock_->has_date || clock_->has_time_of_day;
    const bool is_even = traces.is_regular();
    if (is_even) read.interval = interval_;
    read.is_in_utc = !clock_->utc_offsets.empty() &&
                     std::ranges::all_of(clock_->utc_offsets, std::logical_not());
    read.may_be_in_london = may_be_in_london(*clock_);
    if (clock_->claim == Clock::Claim::kStep && !is_in_seconds) {
      read.counted = Trajectories::Counted::kNumbers;
      is_step_ = true;
      has_gaps_ = std::all_of(clock_->times.begin(), clock_->times.end(),
                              [](double step) { return step == std::floor(step); });
      return;
    }
    has_gaps_ = is_even;
    if (is_in_seconds && has_gaps_) read.interval = interval_ = even_interval(interval_);
    read.counted = !has_gaps_      ? Trajectories::Counted::kUnevenTimes
                   : is_in_seconds ? Trajectories::Counted::kIntervals
                                   : Trajectories::Counted::kNumbers;
  }

  // `place` counts the trace's rows.
  double step_of(TraceRows rows, std::size_t place) const {
    if (is_step_) return clock_->times[rows[place]];
    if (!has_gaps_) return static_cast<double>(place);
    const double first = clock_->local(rows[0]);
    return std::floor(first / interval_ + 0.25) +
           std::round((clock_->local(rows[place]) - first) / interval_);
  }

  bool joins(std::size_t earlier, std::size_t later) const {
    return !has_gaps_ || clock_->times[later] - clock_->times[earlier] <= 1.5 * interval_;
  }

 private:
  const Clock* clock_;
  double interval_;
  bool is_step_ = false, has_gaps_ = false;
};

// With a clock, in the order in which they began.
std::vector<TraceRows> rows_by_trace(const Traces& traces) {
  std::vector<TraceRows> all;
  const TraceRows order = traces.order();
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && traces.of(order[end]) == traces.of(order[first])) ++end;
    all.push_back(order.subspan(first, end - first));
  }
  const Clock* clock = traces.clock();
  if (clock == nullptr || (clock->claim == Clock::Claim::kStep && !clock->has_date)) return all;
  std::stable_sort(all.begin(), all.end(), [&](TraceRows a, TraceRows b) {
    return clock->times[a[0]] < clock->times[b[0]];
  });
  return all;
}

// Of rows at one time, the first is kept if they agree. Otherwise none is, and the trace breaks.
struct KeptRows {
  std::vector<std::uint32_t> rows;
  std::vector<bool> follows;
};

KeptRows without_repeats(TraceRows rows, const Traces& traces) {
  const Clock* clock = traces.clock();
  KeptRows kept;
  bool follows = false;
  for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
    bool agree = true;
    for (; clock != nullptr && end < rows.size() &&
           clock->times[rows[end]] == clock->times[rows[first]];
         ++end)
      agree = agree && !traces.tie(rows[first], rows[end]);
    if (agree) kept.rows.push_back(rows[first]);
    if (agree) kept.follows.push_back(follows);
    follows = agree;
  }
  return kept;
}

std::string name_of_trace(const Recording& recording, const Traces& traces, std::size_t row) {
  std::vector<std::string> words;
  if (recording.episode) words.push_back(recording.episode->values[recording.episode->codes[row]]);
  for (const LabelColumn* id : traces.ids()) words.push_back(id->values[id->codes[row]]);
  if (words.empty()) return std::to_string(recording.origin.part_of(recording.lines[row]));
  return fmt::format("{}", fmt::join(words, " of "));
}

std::vector<const LabelColumn*> tag_columns(const Recording& recording, const Traces& traces) {
  std::vector<const LabelColumn*> tags;
  for (const LabelColumn& label : recording.labels) {
    const auto differ = [&](std::size_t a, std::size_t b) {
      return label.codes[a] != label.codes[b];
    };
    if (!label.name.empty() && traces.share_of_pairs(differ) == 0) tags.push_back(&label);
  }
  return tags;
}

void note_reading(const Recording& recording, const Traces& traces, Trajectories& read) {
  for (const LabelColumn* id : traces.ids())
    read.notes.push_back(
        fmt::format("each value of {} has its own trace", quote(recording.typed(id->name))));
  const Clock* clock = traces.clock();
  if (clock == nullptr) return;
  if (clock->claim != Clock::Claim::kStep) {
    const std::string& typed = recording.typed(clock->name);
    read.notes.push_back("rows are put in order of " +
                         (clock->name.empty() ? typed : quote(typed)));
  }
  if (const std::size_t repeats = recording.rows() - read.times.size(); repeats > 0)
    read.notes.push_back(
        fmt::format("{} rows are left out, since others have the same time", repeats));
}

}  // namespace

Trajectories read_trajectories(const TableSource& source, const TrajectoryColumns& columns) {
  Recording recording = read_recording(source, columns);
  const Traces traces = ordered_traces(recording, columns.has_period);
  Trajectories read{{recording.variables}, recording.origin.name, recording.left_out};
  read.typed_names = recording.typed_names;
  if (recording.group) read.group_column = recording.group->name;
  const std::vector<const LabelColumn*> tags = tag_columns(recording, traces);
  for (const LabelColumn* tag : tags) read.tags.push_back({tag->name, tag->is_id});
  const StepCounter counter(traces, read);

  std::map<std::pair<std::string, std::string>, int> uses;
  read.observations.reserve(recording.observations.size());
  for (const TraceRows all_rows : rows_by_trace(traces)) {
    const auto [rows, follows] = without_repeats(all_rows, traces);
    Trajectories::Episode episode{name_of_trace(recording, traces, all_rows[0]), {}};
    if (recording.group)
      episode.group = recording.group->values[recording.group->codes[all_rows[0]]];
    // Each part of a table may number its episodes anew.
    if (const int use = ++uses[{episode.group, episode.name}]; use > 1)
      episode.name += fmt::format(" ({})", use);
    for (const LabelColumn* tag : tags)
      episode.tags.push_back(tag->values[tag->codes[all_rows[0]]]);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      if (follows[place] && counter.joins(rows[place - 1], rows[place]))
        episode.transitions.push_back(read.times.size() - 1);
      read.times.push_back(counter.step_of(rows, place));
      if (place == 0) episode.start = read.times.back();
      const double* values = recording.row(rows[place]);
      read.observations.insert(read.observations.end(), values, values + read.variables.size());
    }
    if (!episode.transitions.empty()) read.episodes.push_back(std::move(episode));
  }
  note_reading(recording, traces, read);
  const Clock* clock = traces.clock();
  if (clock != nullptr && clock->claim == Clock::Claim::kDoubtful && columns.variables.empty())
    read.left_out[clock->name] = "it holds times";
  return read;
}

}  // namespace tacit
