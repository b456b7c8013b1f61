#include "host/data/traces/clock.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "host/base/text.h"

namespace tacit {
namespace {

bool surely_names_a_clock(const std::string& name) {
  constexpr std::array kNames = {"date",      "datetime",  "date_time", "time_stamp", "timestep",
                                 "time_step", "unix_time", "unixtime",  "epoch_time"};
  return name.find("timestamp") != std::string::npos ||
         std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool may_name_a_clock(const std::string& name) {
  constexpr std::array kNames = {"t", "ts", "time", "tick", "frame", "elapsed", "steps"};
  return name.starts_with("time_(") || name.starts_with("time(") || name == "time_s" ||
         name == "time_ms" || std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

// As in sim_time or step_idx, and not in time_left.
bool hints_at_a_clock(const std::string& name) {
  const std::vector<std::string_view> words = split(name, '_');
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  return has_any({"time", "step", "tick", "frame", "clock", "elapsed", "seconds", "seq", "iter",
                  "iteration"}) &&
         !has_any({"left", "remaining", "until", "to"});
}

// The ticks in a second, if this is a time from 2001 to 2039 that counts from 1970.
std::optional<double> unix_ticks(double time) {
  for (const double ticks : {1.0, 1e3, 1e6, 1e9}) {
    if (time >= 1e9 * ticks && time < 2.2e9 * ticks) return ticks;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ClockReader> ClockReader::of(const TableReader& table, std::size_t column,
                                           const std::string& name) {
  const bool is_readable = table.is_readable(column);
  const auto number = is_readable ? table.loose_number(column) : std::nullopt;
  const bool is_named = surely_names_a_clock(name) || may_name_a_clock(name);
  const auto reader = [&](Clock::Claim claim) {
    return ClockReader({name, claim, is_named}, column, !number);
  };
  if (name == "step") return reader(Clock::Claim::kStep);
  if (surely_names_a_clock(name) || (is_readable && !number && table.moment(column)))
    return reader(Clock::Claim::kTime);
  if (name == "time" && !number) return reader(Clock::Claim::kTime);
  if (number && !table.header()[column].empty() &&
      (is_named || hints_at_a_clock(name) || unix_ticks(*number)))
    return reader(Clock::Claim::kDoubtful);
  return std::nullopt;
}

void ClockReader::note_fault(const TableReader& table, const std::string& cause) {
  ++clock_.unread_rows;
  if (clock_.fault) return;
  const bool has_text = table.is_readable(column_) && !table.text(column_).empty();
  clock_.fault = {
      table.origin().at(table.line()),
      fmt::format("column {} {}, and {}", quote(table.typed_header()[column_]), cause,
                  has_text ? "has " + table.quote_cell(table.text(column_)) : "has none")};
}

void ClockReader::read(const TableReader& table) {
  const bool is_readable = table.is_readable(column_);
  if (has_moments_) {
    const auto moment = is_readable ? table.moment(column_) : std::nullopt;
    if (moment) return add(*moment, table);
    return note_fault(table, "needs a time such as 2024-03-01 12:30:00");
  }
  const double time = is_readable ? table.loose_number(column_).value_or(NAN) : NAN;
  if (!std::isfinite(time)) return note_fault(table, "needs a finite number");
  clock_.times.push_back(time);
}

void ClockReader::add(const Moment& moment, const TableReader& table) {
  if (clock_.times.empty()) clock_.has_date = moment.has_date();
  if (moment.has_date() != clock_.has_date)
    return note_fault(table, "needs a date in every row or in none");
  const bool has_zone = !std::isnan(moment.utc_offset);
  if (has_zone_.value_or(has_zone) != has_zone)
    return note_fault(table, "needs a time zone in every row or in none");
  has_zone_ = has_zone;
  if (has_zone) clock_.utc_offsets.push_back(static_cast<float>(moment.utc_offset));
  const double local = std::isnan(moment.seconds) ? 0 : moment.seconds;
  clock_.has_time_of_day = clock_.has_time_of_day || local != 0;
  const double seconds = local - (has_zone ? moment.utc_offset : 0);
  if (!clock_.has_date) return clock_.times.push_back(seconds);

  clock_.times.push_back(moment.day_first * kSecondsPerDay + seconds);
  month_first_.push_back(moment.month_first * kSecondsPerDay + seconds);
  may_be_day_first_ = may_be_day_first_ && !std::isnan(moment.day_first);
  may_be_month_first_ = may_be_month_first_ && !std::isnan(moment.month_first);
  if (!may_be_day_first_ && !may_be_month_first_)
    return note_fault(table, "needs its days and months in one order");
  if (two_readings_ ||
      clock_.times.back() - clock_.times[0] == month_first_.back() - month_first_[0])
    return;
  two_readings_ = {
      table.origin().at(table.line()),
      fmt::format("in column {}, {} may have the day first or the month first; write "
                  "dates as 2024-03-01",
                  quote(table.typed_header()[column_]), table.quote_cell(table.text(column_)))};
}

Clock ClockReader::finish() && {
  if (!may_be_day_first_) clock_.times = std::move(month_first_);
  if (may_be_day_first_ && may_be_month_first_ && !clock_.fault) clock_.fault = two_readings_;
  if (has_moments_ || clock_.claim == Clock::Claim::kStep || clock_.times.empty())
    return std::move(clock_);
  const auto [least, most] = std::minmax_element(clock_.times.begin(), clock_.times.end());
  const auto ticks = unix_ticks(*least);
  if (ticks && unix_ticks(*most) == ticks) {
    for (double& time : clock_.times) time /= *ticks;
    clock_.has_date = clock_.has_time_of_day = true;
    clock_.utc_offsets.assign(clock_.times.size(), 0);
  }
  return std::move(clock_);
}

}  // namespace tacit
