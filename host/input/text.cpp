#include "host/input/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <fstream>

#include <fmt/format.h>
#include <iconv.h>

#include "host/input/error.h"

namespace tacit {
namespace {

std::string from_utf16(std::string& bytes, const std::string& file) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(file, "this system cannot read UTF-16; save the file as UTF-8");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = text.size();
  iconv(converter, &source, &source_left, &target, &target_left);
  iconv_close(converter);
  text.resize(text.size() - target_left);
  if (source_left > 0) {
    throw InputError(at_line(file, 1 + std::count(text.begin(), text.end(), '\n')),
                     "the UTF-16 text is damaged here");
  }
  return text;
}

bool is_data_file(const std::filesystem::directory_entry& entry) {
  const std::string name = lower_case(entry.path().filename().string());
  if (!entry.is_regular_file() || name.starts_with('.')) return false;
  return !name.starts_with("readme") && !name.starts_with("licen") && !name.ends_with(".md") &&
         !name.ends_with(".toml") && !name.ends_with('~');
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::size_t largest) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(path, "this is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  const auto check_size = [&](std::size_t size) {
    if (size <= largest) return;
    throw InputError(path, fmt::format("the file is larger than {} MiB, the limit for its kind",
                                       largest / kMebibyte));
  };
  std::string bytes;
  // A pipe has no size until it has been read.
  if (const std::size_t size = std::filesystem::file_size(path, error); !error) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1U << 16U> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    check_size(bytes.size());
  }
  return decode_text(std::move(bytes), path);
}

std::string decode_text(std::string bytes, const std::string& file) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = wide ? from_utf16(bytes, file) : std::move(bytes);
  if (text.find('\0') != std::string::npos) {
    throw InputError(file, "this is not text in UTF-8, or in UTF-16 with a byte order mark");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\r') == std::string::npos) return text;
  char* kept = text.data();
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') *kept++ = letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  text.resize(kept - text.data());
  return text;
}

std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (is_data_file(entry)) files.push_back(entry.path());
  }
  if (error) throw InputError(folder, "cannot be read as a folder: " + error.message());
  std::sort(files.begin(), files.end());
  return files;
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

std::string lower_case(std::string_view text) {
  std::string lowered;
  for (const char letter : text) {
    lowered += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; },
      '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace tacit
