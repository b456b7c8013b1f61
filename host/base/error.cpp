#include "host/base/error.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/text.h"

namespace tacit {
namespace {

std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == second[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view key) { return key.substr(key.rfind('.') + 1); }

// A key under the wrong table is a near miss too.
std::size_t distance(std::string_view word, std::string_view candidate) {
  return std::min(2 * edit_distance(word, candidate),
                  2 * edit_distance(last_part(word), last_part(candidate)) + 3);
}

}  // namespace

std::string at_line(const std::string& file, std::size_t line) {
  return fmt::format("{}:{}", file, line);
}

bool is_near(std::string_view word, std::string_view meant) {
  return word.find(meant) != std::string_view::npos ||
         (word.size() < 2 * meant.size() && edit_distance(word, meant) <= meant.size() / 4);
}

std::string unknown(std::string_view kind, std::string_view word,
                    const std::vector<std::string>& known) {
  constexpr std::size_t kShortList = 12;
  word = word.substr(0, 200);
  const auto nearest = std::min_element(
      known.begin(), known.end(),
      [&](const auto& a, const auto& b) { return distance(word, a) < distance(word, b); });
  std::string message = fmt::format("unknown {} {}", kind, quote(word, 200));
  if (known.size() > 1) message += fmt::format("; did you mean {}?", quote(*nearest));
  // A header's cell with a stray quote takes in the rows below it.
  const auto is_name = [](const std::string& name) {
    return name.size() <= 60 && name.find('\n') == std::string::npos;
  };
  if (known.size() <= kShortList && std::all_of(known.begin(), known.end(), is_name))
    message += fmt::format(" (known: {})", fmt::join(known, ", "));
  return message;
}

}  // namespace tacit
