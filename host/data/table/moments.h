// Dates and times, as tables have them.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tacit {

constexpr double kSecondsPerDay = 86'400;

// A member is NaN where the cell does not give it.
struct Moment {
  // Days since 1970. The two differ for a date such as 01/02/2024, which has two readings.
  double day_first = NAN, month_first = NAN;
  double seconds = NAN;  // Since midnight, on the local clock.
  double utc_offset = NAN;

  bool has_date() const { return !std::isnan(day_first) || !std::isnan(month_first); }
};

// A date, a time of day, or both.
std::optional<Moment> parse_moment(std::string_view text);

// `microseconds` count from 1970.
Moment moment_at(std::int64_t microseconds, std::optional<std::int32_t> utc_offset);

// As in "2024-03-01 12:30:00+01:00", with the day first.
std::string format_moment(const Moment& moment);

}  // namespace tacit
