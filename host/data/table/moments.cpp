#include "host/data/table/moments.h"

#include <cctype>
#include <chrono>
#include <ctime>

#include <fmt/format.h>

#include "host/base/text.h"

namespace tacit {
namespace {

// Returns the days since 1970, or NaN. `end` moves past a date that was found.
double read_date(const char* text, std::initializer_list<const char*> formats, int least_year,
                 const char*& end) {
  for (const char* format : formats) {
    std::tm fields{};
    const char* const rest = strptime(text, format, &fields);
    const int year = fields.tm_year + 1900;
    if (rest == nullptr || year < least_year || (year >= 100 && year < 1000)) continue;
    const std::chrono::year_month_day date =
        std::chrono::year(year < 100 ? year + 2000 : year) / (fields.tm_mon + 1) / fields.tm_mday;
    if (!date.ok()) continue;
    end = rest;
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  }
  return NAN;
}

bool read_time_of_day(const char* text, Moment& moment) {
  std::tm fields{};
  text = strptime(text, "%H:%M", &fields);
  if (text == nullptr) return false;
  std::string_view rest = text;
  double seconds = 0;
  if (rest.starts_with(':')) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789.,", 1), rest.size());
    seconds = parse_number(replaced(rest.substr(1, end - 1), ",", ".")).value_or(NAN);
    rest.remove_prefix(end);
  }
  const std::string suffix = lower_case(trim(rest));
  if (suffix == "am" || suffix == "pm") {
    fields.tm_hour = fields.tm_hour % 12 + (suffix == "pm" ? 12 : 0);
  } else if (suffix == "z" || suffix == "utc" || suffix == "gmt") {
    moment.utc_offset = 0;
  } else if (!suffix.empty()) {
    const char* const end = strptime(suffix.c_str(), "%z", &fields);
    if (end == nullptr || *end != '\0') return false;
    moment.utc_offset = static_cast<double>(fields.tm_gmtoff);
  }
  moment.seconds = 3600 * fields.tm_hour + 60 * fields.tm_min + seconds;
  return seconds < 61;
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text) {
  if (text.size() < 4 || text.size() > 48 || std::isalnum(static_cast<unsigned char>(text[0])) == 0)
    return std::nullopt;
  const std::string whole(text);
  const char* rest = whole.c_str();
  Moment moment;
  moment.day_first = moment.month_first =
      read_date(whole.c_str(),
                {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
                 "%b %d, %Y", "%b %d %Y"},
                1000, rest);
  if (!moment.has_date()) {
    moment.day_first = read_date(whole.c_str(), {"%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"}, 10, rest);
    moment.month_first = read_date(whole.c_str(), {"%m/%d/%Y", "%m-%d-%Y"}, 10, rest);
  }
  if (*rest == '\0') return moment;
  if (moment.has_date() && (*rest == 'T' || *rest == ',')) ++rest;
  return read_time_of_day(rest, moment) ? std::optional(moment) : std::nullopt;
}

Moment moment_at(std::int64_t microseconds, std::optional<std::int32_t> utc_offset) {
  constexpr std::int64_t kPerDay = 86'400'000'000;
  const double seconds = static_cast<double>(microseconds % kPerDay) / 1e6 + utc_offset.value_or(0);
  const double carried = std::floor(seconds / kSecondsPerDay);
  const std::int64_t whole_days = microseconds / kPerDay;
  const double day = static_cast<double>(whole_days) + carried;
  return {day, day, seconds - carried * kSecondsPerDay,
          utc_offset ? static_cast<double>(*utc_offset) : NAN};
}

std::string format_moment(const Moment& moment) {
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<int>(moment.day_first))));
  const std::int64_t micro = std::isnan(moment.seconds) ? 0 : std::llround(moment.seconds * 1e6);
  const std::int64_t seconds = micro / 1'000'000;
  std::string text =
      fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", int{date.year()}, unsigned{date.month()},
                  unsigned{date.day()}, seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (micro % 1'000'000 != 0) text += fmt::format(".{:06}", micro % 1'000'000);
  if (std::isnan(moment.utc_offset)) return text;
  const int minutes = static_cast<int>(std::abs(moment.utc_offset) / 60);
  return fmt::format("{}{}{:02}:{:02}", text, moment.utc_offset < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

}  // namespace tacit
