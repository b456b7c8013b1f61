#include "host/base/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <unicode/normalizer2.h>

namespace tacit {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreak = "\xC2\xA0";
  const auto is_space = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\n';
  };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreak))) {
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreak))) {
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  std::string result;
  for (std::size_t at = 0; !part.empty() && (at = text.find(part)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + part.size());
  }
  return result.append(text);
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string lower_case(std::string_view text) {
  std::string lowered;
  for (const char letter : text) {
    lowered += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string folded(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; }))
    return lower_case(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString letters = icu::UnicodeString::fromUTF8(text).foldCase();
  std::string result;
  return icu::Normalizer2::getNFCInstance(status)->normalize(letters, status).toUTF8String(result);
}

std::size_t count_letters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), begins_letter);
}

std::string quote(std::string_view text, std::size_t longest) {
  std::size_t end = std::min({longest, text.size(), text.find('\n')});
  while (end < text.size() && !begins_letter(text[end])) ++end;
  std::string shown(text.substr(0, end));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; },
      '?');
  return "'" + shown + (text.size() > end ? "...'" : "'");
}

}  // namespace tacit
