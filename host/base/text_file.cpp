#include "host/base/text_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

// ICU's own choices for such bytes would make one name of "café" and "cafè", or garble both.
void read_as_windows_1252(const void* /*context*/, UConverterToUnicodeArgs* target,
                          const char* bytes, int count, UConverterCallbackReason reason,
                          UErrorCode* status) {
  if (reason > UCNV_IRREGULAR || ucnv_getType(target->converter) != UCNV_UTF8) return;
  *status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer windows(ucnv_open("windows-1252", status));
  UChar letters[8];
  count = ucnv_toUChars(windows.getAlias(), letters, std::size(letters), bytes, count, status);
  ucnv_cbToUWriteUChars(target, letters, count, 0, status);
}

void check_file_size(std::size_t size, std::size_t largest, const std::string& place) {
  if (size <= largest) return;
  throw InputError(place, fmt::format("the file is larger than {} MiB, the limit for its kind",
                                      largest / kMebibyte));
}

// A block at a time, so that a large file is in memory once.
void append_decoded(std::string& text, std::istream& bytes, const char* encoding,
                    const std::string& place, std::size_t largest) {
  constexpr int kBlock = 1 << 14;
  std::string block(kBlock, ' ');
  std::string decoded(4 * block.size(), ' ');
  int count = static_cast<int>(bytes.read(block.data(), kBlock).gcount());
  int mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (encoding == nullptr)
    encoding = ucnv_detectUnicodeSignature(block.data(), count, &mark, &status);
  const icu::LocalUConverterPointer from(
      ucnv_open(encoding == nullptr ? "UTF-8" : encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), read_as_windows_1252, nullptr, nullptr, nullptr, &status);

  UChar pivot[1024];
  UChar* pivot_source = pivot;
  UChar* pivot_target = pivot;
  for (std::size_t size = count;; size += count, mark = 0) {
    check_file_size(size, largest, place);
    const char* source = block.data() + mark;
    char* target = decoded.data();
    const auto is_last = static_cast<UBool>(count < kBlock);
    ucnv_convertEx(to.getAlias(), from.getAlias(), &target, target + decoded.size(), &source,
                   block.data() + count, pivot, &pivot_source, &pivot_target, std::end(pivot), 0,
                   is_last, &status);
    text.append(decoded.data(), target);
    if (U_FAILURE(status) != 0) {
      const auto lines = std::count(text.begin(), text.end(), '\n') +
                         std::count(pivot_source, pivot_target, u'\n');
      throw InputError(at_line(place, 1 + lines), "the text is damaged here");
    }
    if (is_last != 0) return;
    count = static_cast<int>(bytes.read(block.data(), kBlock).gcount());
  }
}

std::string with_plain_line_ends(std::string text, const std::string& place) {
  if (text.find('\0') != std::string::npos) {
    throw InputError(place, "this is not text in UTF-8, or in UTF-16 with a byte order mark");
  }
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

bool is_data_file(const std::filesystem::directory_entry& entry) {
  const std::string name = lower_case(entry.path().filename().string());
  if (!entry.is_regular_file() || name.starts_with('.')) return false;
  return !name.starts_with("readme") && !name.starts_with("licen") && !name.ends_with(".md") &&
         !name.ends_with(".toml") && !name.ends_with('~');
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::size_t largest) {
  std::error_code error;
  if (is_directory(path, error)) throw InputError(path, "this is a folder, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  std::string text;
  // A pipe has no size until it has been read.
  if (const std::size_t size = file_size(path, error); !error) {
    check_file_size(size, largest, path);
    text.reserve(size);
  }
  append_decoded(text, file, nullptr, path, largest);
  return with_plain_line_ends(std::move(text), path);
}

std::string valid_text(const std::string& bytes) {
  std::string text;
  std::istringstream stream(bytes);
  append_decoded(text, stream, "UTF-8", "an argument", SIZE_MAX);
  return text;
}

std::optional<std::filesystem::path> find_path(const std::string& name,
                                               const std::filesystem::path& base) {
  if (name.empty()) return std::nullopt;
  std::error_code ignored;
  for (std::filesystem::path path : {base, std::filesystem::path()}) {
    for (const std::filesystem::path& part : std::filesystem::path(name)) {
      const std::filesystem::path folder = path / ".";
      path /= part;
      if (exists(path, ignored)) continue;
      // A study's text has been made valid, and the names on disk have not.
      for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (valid_text(entry.path().filename()) == part)
          path.replace_filename(entry.path().filename());
      }
    }
    if (exists(path, ignored)) return path;
  }
  return std::nullopt;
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

}  // namespace tacit
