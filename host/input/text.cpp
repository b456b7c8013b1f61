#include "host/input/text.h"

#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <fstream>

#include "host/input/error.h"

namespace tacit {

std::string read_text(const std::filesystem::path& path) {
  constexpr std::size_t kLargest = std::size_t{64} << 20U;
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw InputError(path, "this is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  std::string text;
  std::array<char, 1U << 16U> block{};
  char previous = 0;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    for (const char letter : std::string_view(block.data(), file.gcount())) {
      if (letter == 0) throw InputError(path, "this is not UTF-8 text; save it as UTF-8");
      if (letter != '\n' || previous != '\r') text += letter == '\r' ? '\n' : letter;
      previous = letter;
    }
    if (text.size() > kLargest) throw InputError(path, "the file is larger than 64 MiB");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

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
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

std::string lower_case(std::string_view text) {
  std::string lowered;
  for (const char letter : text) {
    lowered += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

}  // namespace tacit
