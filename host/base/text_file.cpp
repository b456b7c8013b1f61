#include "host/base/text_file.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <zlib.h>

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

constexpr std::size_t kBlockBytes = 1 << 14;

bool is_data_file(const std::filesystem::directory_entry& entry) {
  const std::string name = lower_case(entry.path().filename().string());
  if (!entry.is_regular_file() || name.starts_with('.')) return false;
  return !name.starts_with("readme") && !name.starts_with("licen") && !name.ends_with(".md") &&
         !name.ends_with(".toml") && !name.ends_with('~');
}

}  // namespace

// Takes a text's bytes a block at a time.
class TextDecoder {
 public:
  // Without an encoding, a byte order mark in the first block may name one.
  explicit TextDecoder(const char* encoding = nullptr) : encoding_(encoding) {}

  // False at damage, after the text that comes before it.
  bool append(std::string& text, std::string_view block, bool is_last) {
    UErrorCode status = U_ZERO_ERROR;
    if (from_.isNull() != 0) {
      int mark = 0;
      if (encoding_ == nullptr)
        encoding_ = ucnv_detectUnicodeSignature(block.data(), std::ssize(block), &mark, &status);
      block.remove_prefix(mark);
      from_.adoptInstead(ucnv_open(encoding_ == nullptr ? "UTF-8" : encoding_, &status));
      to_.adoptInstead(ucnv_open("UTF-8", &status));
      ucnv_setToUCallBack(from_.getAlias(), read_as_windows_1252, nullptr, nullptr, nullptr,
                          &status);
    }
    decoded_.resize(4 * block.size() + 16);
    const char* source = block.data();
    char* target = decoded_.data();
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + decoded_.size(), &source,
                   source + block.size(), pivot_, &pivot_source_, &pivot_target_, std::end(pivot_),
                   0, static_cast<UBool>(is_last), &status);
    text.append(decoded_.data(), target);
    if (U_SUCCESS(status) != 0) return true;
    text.append(std::count(pivot_source_, pivot_target_, u'\n'), '\n');
    return false;
  }

 private:
  const char* encoding_;
  icu::LocalUConverterPointer from_, to_;
  std::string decoded_;
  UChar pivot_[1024]{};
  UChar* pivot_source_ = pivot_;
  UChar* pivot_target_ = pivot_;
};

struct TextStream::Source {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file{nullptr, gzclose};
  TextDecoder decoder;
  std::string block = std::string(kBlockBytes, ' ');
};

TextStream::TextStream(const std::filesystem::path& path)
    : place_(path), source_(std::make_unique<Source>()) {
  std::error_code error;
  if (is_directory(path, error)) throw InputError(path, "this is a folder, not a file");
  // zlib passes a file that is not compressed through as it is.
  source_->file.reset(gzopen(path.c_str(), "rbe"));
  if (!source_->file)
    throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  if (const std::size_t size = file_size(path, error); !error) stored_bytes_ = size;
}

TextStream::~TextStream() = default;

std::size_t TextStream::stored_bytes_read() const {
  return std::max<std::int64_t>(gzoffset(source_->file.get()), 0);
}

bool TextStream::append_to(std::string& text) {
  if (has_ended_) return false;
  const int count = gzread(source_->file.get(), source_->block.data(), kBlockBytes);
  int fault = Z_OK;
  gzerror(source_->file.get(), &fault);
  if (fault == Z_ERRNO)
    throw InputError(place_, "cannot be read: " + std::generic_category().message(errno));
  if (fault != Z_OK) throw InputError(place_, "this gzip file is damaged or cut short");
  bytes_read_ += count;
  has_ended_ = std::cmp_less(count, kBlockBytes);

  const std::size_t first = text.size();
  const bool is_sound =
      source_->decoder.append(text, std::string_view(source_->block).substr(0, count), has_ended_);
  char* kept = text.data() + first;
  for (const char letter : std::string_view(text).substr(first)) {
    if (letter == '\0')
      throw InputError(place_, "this is not text in UTF-8, or in UTF-16 with a byte order mark");
    if (letter != '\n' || previous_ != '\r') *kept++ = letter == '\r' ? '\n' : letter;
    previous_ = letter;
  }
  text.resize(kept - text.data());
  lines_ += std::count(text.data() + first, kept, '\n');
  if (!is_sound) throw InputError(at_line(place_, 1 + lines_), "the text is damaged here");
  return true;
}

std::string read_text(const std::filesystem::path& path, std::size_t largest) {
  TextStream stream(path);
  check_file_size(stream.stored_bytes(), largest, path);
  std::string text;
  text.reserve(stream.stored_bytes());
  while (stream.append_to(text)) check_file_size(stream.bytes_read(), largest, path);
  return text;
}

std::string valid_text(const std::string& bytes) {
  std::string text;
  TextDecoder("UTF-8").append(text, bytes, true);
  return text;
}

std::string name_of_file(const std::filesystem::path& file) {
  return valid_text(lower_case(file.extension().string()) == ".gz" ? file.stem().stem()
                                                                   : file.stem());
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
