#include "host/data/traces/row_order.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

constexpr const char* kKeepOrder = "--rename step=row";

bool is_time_of_day(const Clock& clock) { return clock.has_time_of_day && !clock.has_date; }

void join_date_and_time(Recording& recording) {
  std::vector<Clock*> dates, times;
  for (Clock& clock : recording.clocks) {
    if (clock.has_date && !clock.has_time_of_day) dates.push_back(&clock);
    if (is_time_of_day(clock)) times.push_back(&clock);
  }
  if (dates.size() > 1) std::erase_if(dates, [](const Clock* date) { return !date->is_named; });
  if (dates.size() != 1 || times.size() != 1 || times[0]->fault) return;
  Clock& time = *times[0];
  time.fault = dates[0]->fault;
  time.has_date = true;
  time.is_named = time.is_named || dates[0]->is_named;
  for (std::size_t row = 0; row < recording.rows() && !time.fault; ++row)
    time.times[row] += dates[0]->times[row];
  recording.clocks.erase(recording.clocks.begin() + (dates[0] - recording.clocks.data()));
}

// Without dates, only the order of the rows can show that midnight has passed.
void count_days(Clock& clock, const Traces& as_given) {
  std::vector<double> times = clock.times;
  as_given.each_pair([&](std::size_t earlier, std::size_t later) {
    times[later] =
        times[earlier] + std::remainder(times[later] - clock.times[earlier], kSecondsPerDay);
  });
  const double rising =
      as_given.share_of_pairs([&](std::size_t a, std::size_t b) { return times[b] >= times[a]; });
  const double falling =
      as_given.share_of_pairs([&](std::size_t a, std::size_t b) { return times[b] <= times[a]; });
  if (std::max(rising, falling) > 0.99) clock.times = std::move(times);
}

std::size_t count_times(const Clock& clock) {
  std::vector<double> times = clock.times;
  std::sort(times.begin(), times.end());
  return std::unique(times.begin(), times.end()) - times.begin();
}

[[noreturn]] void refuse_fault(const Clock& clock) {
  throw InputError(clock.fault->first,
                   clock.claim == Clock::Claim::kStep
                       ? clock.fault->second
                       : fmt::format("{}. If the rows are in order as they stand, give {}",
                                     clock.fault->second, kKeepOrder));
}

[[noreturn]] void refuse_ties(const Recording& recording, const Traces& traces) {
  std::optional<std::pair<std::size_t, std::size_t>> rows;
  traces.each_pair([&](std::size_t earlier, std::size_t later) {
    if (!rows && traces.tie(earlier, later)) rows = {earlier, later};
  });
  const auto [earlier, later] = rows.value_or(std::pair(0, 0));
  std::vector<std::string> likely;
  for (const LabelColumn& label : recording.labels) {
    const Traces split = traces.split_by(label);
    if (2 * split.count() <= recording.rows() && !split.has_many_ties())
      likely.push_back(quote(recording.typed(label.name)));
  }
  const Clock& clock = *traces.clock();
  const std::optional<LabelColumn>& episode = recording.episode;
  throw InputError(
      recording.origin.at(recording.lines[later]),
      fmt::format(
          "{}{} was already given on {}. Either the rows are of several traces, and {} names the "
          "column that tells them apart{}; or they are in order as they stand, and {} says so",
          clock.claim == Clock::Claim::kStep && !clock.has_date
              ? fmt::format("step {}", clock.times[later])
              : "this time in " + quote(recording.typed(clock.name)),
          episode ? " of episode " + quote(episode->values[episode->codes[later]]) : "",
          recording.origin.row(recording.lines[earlier]),
          episode ? "--group COLUMN" : "--rename episode=COLUMN",
          likely.empty() ? "" : fmt::format(" (it may be {})", fmt::join(likely, " or ")),
          kKeepOrder));
}

Traces split_traces(const Recording& recording, const Clock* clock) {
  Traces traces(recording, clock);
  if (const auto doubt = traces.split_by_ids()) throw InputError(recording.origin.name, *doubt);
  return traces;
}

Traces in_given_order(const Recording& recording, const Traces& traces) {
  Traces given(recording, nullptr);
  for (const LabelColumn* id : traces.ids()) given = given.split_by(*id);
  return given;
}

Traces ordered_by(const Recording& recording, const Clock& clock) {
  if (clock.fault) refuse_fault(clock);
  Traces traces = split_traces(recording, &clock);
  if (traces.has_many_ties()) refuse_ties(recording, traces);
  if (clock.claim == Clock::Claim::kStep) return traces;
  const auto [least, most] = traces.roughness_beside(in_given_order(recording, traces));
  if (most < 2 || least < 0.8) return traces;
  throw InputError(
      recording.origin.name,
      fmt::format("its rows follow each other more smoothly as they stand than in order of {}. "
                  "Either they are of several traces, and --rename episode=COLUMN names the column "
                  "that tells them apart; or they are one trace, and {} says so",
                  quote(recording.typed(clock.name)), kKeepOrder));
}

// The clock that ticks most often, among those that are no mere fact about a trace.
std::optional<Traces> ordered_by_time(const Recording& recording) {
  const Traces given(recording, nullptr);
  std::vector<std::pair<std::size_t, const Clock*>> clocks;
  const Clock* faulty = nullptr;
  for (const Clock& clock : recording.clocks) {
    if (clock.claim != Clock::Claim::kTime) continue;
    const auto differ = [&](std::size_t a, std::size_t b) {
      return clock.times[a] != clock.times[b];
    };
    if (!clock.fault && given.share_of_pairs(differ) > 0)
      clocks.emplace_back(count_times(clock), &clock);
    const bool is_filled = 2 * clock.unread_rows < recording.rows();
    if (clock.fault && (clock.is_named || is_filled) && (faulty == nullptr || clock.is_named))
      faulty = &clock;
  }
  const auto rank = [](const auto& entry) {
    return std::tuple(!entry.second->name.empty(),
                      entry.second->is_named && entry.second->has_time_of_day, entry.first);
  };
  std::stable_sort(clocks.begin(), clocks.end(),
                   [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  if (faulty != nullptr && (clocks.empty() || (faulty->is_named && !clocks[0].second->is_named &&
                                               !clocks[0].second->has_time_of_day)))
    refuse_fault(*faulty);
  if (clocks.empty()) return std::nullopt;
  const Clock& chosen = *clocks[0].second;
  Traces traces = ordered_by(recording, chosen);
  for (const auto& [times, other] : clocks) {
    const auto goes_back = [&, other = other](std::size_t a, std::size_t b) {
      return other->times[b] < other->times[a];
    };
    if (chosen.is_named || other->name.empty() || traces.share_of_pairs(goes_back) <= 0.1) continue;
    throw InputError(
        recording.origin.name,
        fmt::format(
            "{} and {} put its rows in different orders. Choose one, as in --rename step={}",
            quote(recording.typed(chosen.name)), quote(recording.typed(other->name)),
            recording.typed(chosen.name)));
  }
  return traces;
}

// Numbers that only rise, only fall, come at even intervals or make the state move more smoothly
// are a clock.
std::optional<Traces> ordered_by_doubtful(const Recording& recording, const Clock& clock) {
  if (clock.fault) return std::nullopt;
  Traces traces(recording, &clock);
  const bool has_doubt = traces.split_by_ids().has_value();
  const Traces given = in_given_order(recording, traces);
  const double rising = given.share_of_pairs(
      [&](std::size_t a, std::size_t b) { return clock.times[b] >= clock.times[a]; });
  const double falling = given.share_of_pairs(
      [&](std::size_t a, std::size_t b) { return clock.times[b] <= clock.times[a]; });
  if (traces.usual_interval() == 0) return std::nullopt;
  const bool is_distinct = !has_doubt && !traces.has_many_ties();
  if (!clock.is_named && !clock.has_date) {
    // A mere hint in a name, as in wait_time, is believed only of a counter that is out of order.
    const double tick = traces.usual_interval();
    const double even = traces.share_of_pairs([&](std::size_t a, std::size_t b) {
      return std::abs(clock.times[b] - clock.times[a] - tick) <= 0.01 * tick;
    });
    if (rising == 1 || !is_distinct || even < 0.75) return std::nullopt;
    return ordered_by(recording, clock);
  }
  if (std::max(rising, falling) == 1 ||
      (is_distinct && (traces.is_regular() || traces.roughness_beside(given).first < 0.7)))
    return ordered_by(recording, clock);
  // An hour that comes round again is a state variable, in rows that are in order.
  const bool is_variable =
      std::count(recording.variables.begin(), recording.variables.end(), clock.name) > 0;
  if (rising > 0.75 || !clock.is_named ||
      (clock.name != "time" && (!is_variable || falling < 0.75)))
    return std::nullopt;
  const std::string& typed = recording.typed(clock.name);
  throw InputError(
      recording.origin.name,
      fmt::format("{} may be its clock, or a state variable in rows that are in order as "
                  "they stand. Give --rename step={} for the first, or {} for the second",
                  quote(typed), typed, kKeepOrder));
}

}  // namespace

Traces ordered_traces(Recording& recording, bool cut_by_clock) {
  join_date_and_time(recording);
  const Clock* step = nullptr;
  bool has_calendar = false;
  for (Clock& clock : recording.clocks) {
    if (is_time_of_day(clock) && !clock.fault) count_days(clock, Traces(recording, nullptr));
    if (clock.claim == Clock::Claim::kStep) step = &clock;
    has_calendar = has_calendar ||
                   (clock.claim == Clock::Claim::kTime && clock.has_time_of_day && !clock.fault);
  }
  const bool was_chosen = step != nullptr && lower_case(recording.typed("step")) != "step";
  if (step == nullptr || (cut_by_clock && has_calendar && !was_chosen)) {
    if (auto traces = ordered_by_time(recording)) return std::move(*traces);
  }
  if (step != nullptr) return ordered_by(recording, *step);
  for (const Clock& clock : recording.clocks) {
    if (clock.claim != Clock::Claim::kDoubtful) continue;
    if (auto traces = ordered_by_doubtful(recording, clock)) return std::move(*traces);
  }
  return split_traces(recording, nullptr);
}

}  // namespace tacit
