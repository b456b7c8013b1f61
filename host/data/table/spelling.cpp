#include "host/data/table/spelling.h"

#include <algorithm>
#include <cmath>

#include "host/base/csv_writer.h"
#include "host/base/text.h"
#include "host/data/table/moments.h"

namespace tacit {

std::optional<double> typed_number(std::string_view text) {
  if (const auto plain = parse_number(text)) return plain;
  std::string cleaned(text.substr(text.starts_with('+') ? 1 : 0));
  if (cleaned.starts_with("−")) cleaned.replace(0, std::string_view("−").size(), "-");
  std::replace(cleaned.begin(), cleaned.end(), ',', '.');
  return parse_number(cleaned);
}

bool could_be_thousands(const std::string& cell) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t comma = cell.find(',');
  return first < comma && comma - first <= 3 && cell[first] != '0' && cell.size() == comma + 4;
}

std::string name_key(std::string_view name) {
  const double number = typed_number(name).value_or(0.5);
  const bool whole = number == std::floor(number) && std::abs(number) < 1e15;
  // A name such as 1e3 or 1,000 is not a way to write a count, but NumPy's 1.000e+03 is.
  const std::size_t exponent = name.find_first_of("eE");
  if (whole && (exponent == std::string_view::npos || name[exponent + 1] == '+') &&
      (name.find(',') == std::string_view::npos || !could_be_thousands(std::string(name)))) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  const bool may_be_date = name.size() >= 10 && name[4] == '-' && name[7] == '-';
  const auto moment = may_be_date ? parse_moment(name) : std::nullopt;
  return moment && !std::isnan(moment->day_first) ? format_moment(*moment) : folded(name);
}

std::string user_key(std::string_view name) {
  name = trim(name);
  const std::size_t end = std::min(name.find_first_not_of("0123456789"), name.size());
  const bool is_whole =
      end > 0 && (end == name.size() || (name[end] == '.' && name.find_first_not_of('0', end + 1) ==
                                                                 std::string_view::npos));
  if (!is_whole) return name_key(name);
  const std::size_t first = std::min(name.find_first_not_of('0'), end - 1);
  return std::string(name.substr(first, end - first));
}

std::string spelling_of(std::string_view name) {
  if (name.find_first_of(".,") == std::string_view::npos) return std::string(name);
  std::string key = name_key(name);
  return key.find_first_not_of("-0123456789") == std::string::npos ? key : std::string(name);
}

std::string column_key(std::string_view name) {
  std::string key = name_key(unguarded(name));
  std::replace(key.begin(), key.end(), ' ', '_');
  if (!key.empty()) std::replace(key.begin() + 1, key.end(), '-', '_');
  return key;
}

}  // namespace tacit
