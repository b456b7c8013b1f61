#include "host/base/text_file.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <zlib.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

// What a file that is not text may be, by its first bytes.
std::optional<std::string> kind_of_binary(std::string_view start) {
  constexpr std::pair<std::string_view, const char*> kKinds[] = {
      {"PAR1", "a Parquet file. Save it as CSV, or give it to tacit's Python package"},
      {"PK\x03\x04", "a zip archive, or a workbook such as .xlsx. Unpack it, or save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook. Save it as CSV"},
      {"ARROW1", "an Arrow or Feather file. Save it as CSV"},
      {"\x93NUMPY", "a NumPy array. Save it as CSV"},
      {"\x89HDF", "an HDF5 file. Save it as CSV"},
      {"SQLite format", "an SQLite database. Save its table as CSV"},
      {"BZh", "compressed with bzip2. Unpack it, or use gzip"},
      {"\xFD\x37zXZ", "compressed with xz. Unpack it, or use gzip"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd. Unpack it, or use gzip"}};
  for (const auto& [magic, kind] : kKinds) {
    if (start.starts_with(magic)) return std::string("this is not text, but ") + kind;
  }
  return std::nullopt;
}

std::string checked_encoding(std::string_view name, const std::string& choice) {
  UErrorCode status = U_ZERO_ERROR;
  std::string known(trim(name));
  if (ucnv_countAliases(known.c_str(), &status) > 0) return known;
  throw InputError("--encoding " + valid_text(choice),
                   quote(valid_text(known)) +
                       " is no known encoding; some are utf-8, windows-1252, latin2 and shift_jis");
}

std::string encoding_of(const std::filesystem::path& path, const std::string& choice) {
  std::string shared = "UTF-8";
  std::optional<std::string> own;
  for (const std::string_view item : split(choice, ',')) {
    if (item.empty()) continue;
    const std::size_t equals = item.rfind('=');
    std::string name = checked_encoding(item.substr(equals + 1), choice);
    std::error_code ignored;
    if (equals == std::string_view::npos) {
      shared = std::move(name);
    } else if (equivalent(path, item.substr(0, equals), ignored)) {
      own = std::move(name);
    }
  }
  return own.value_or(shared);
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
  explicit TextDecoder(std::string encoding) : encoding_(std::move(encoding)) {}

  const std::string& encoding() const { return encoding_; }

  // False at bytes that the encoding does not have, after the text that comes before them.
  bool append(std::string& text, std::string_view block, bool is_last) {
    UErrorCode status = U_ZERO_ERROR;
    if (from_.isNull() != 0) {
      int mark = 0;
      const char* marked =
          ucnv_detectUnicodeSignature(block.data(), std::ssize(block), &mark, &status);
      if (marked != nullptr) encoding_ = marked;
      block.remove_prefix(mark);
      from_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
      to_.adoptInstead(ucnv_open("UTF-8", &status));
      ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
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
  std::string encoding_;
  icu::LocalUConverterPointer from_, to_;
  std::string decoded_;
  UChar pivot_[1024]{};
  UChar* pivot_source_ = pivot_;
  UChar* pivot_target_ = pivot_;
};

struct TextStream::Source {
  explicit Source(std::string encoding) : decoder(std::move(encoding)) {}

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file{nullptr, gzclose};
  TextDecoder decoder;
  std::string start;  // The file's first bytes.
  std::string block = std::string(kBlockBytes, ' ');
};

TextStream::TextStream(const std::filesystem::path& path, const std::string& encoding)
    : place_(path), source_(std::make_unique<Source>(encoding_of(path, encoding))) {
  std::error_code error;
  if (is_directory(path, error)) throw InputError(path, "this is a folder, not a file");
  // zlib passes a file that is not compressed through as it is.
  source_->file.reset(gzopen(path.c_str(), "rbe"));
  if (!source_->file)
    throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  if (const std::size_t size = file_size(path, error); !error) stored_bytes_ = size;
}

TextStream::~TextStream() = default;

double TextStream::share_read() const {
  const auto offset = static_cast<double>(std::max<std::int64_t>(gzoffset(source_->file.get()), 0));
  return stored_bytes_ == 0 ? 0 : offset / static_cast<double>(stored_bytes_);
}

bool TextStream::append_to(std::string& text) {
  if (has_ended_) return false;
  const int count = gzread(source_->file.get(), source_->block.data(), kBlockBytes);
  int fault = Z_OK;
  gzerror(source_->file.get(), &fault);
  if (fault == Z_ERRNO)
    throw InputError(place_, "cannot be read: " + std::generic_category().message(errno));
  if (fault != Z_OK) throw InputError(place_, "this gzip file is damaged or cut short");
  if (bytes_read_ == 0) source_->start = source_->block.substr(0, 16);
  bytes_read_ += count;
  has_ended_ = std::cmp_less(count, kBlockBytes);

  const std::size_t first = text.size();
  bool is_sound =
      source_->decoder.append(text, std::string_view(source_->block).substr(0, count), has_ended_);
  char* kept = text.data() + first;
  for (const char letter : std::string_view(text).substr(first)) {
    if (letter == '\0') {
      is_sound = false;
      break;
    }
    if (letter != '\n' || previous_ != '\r') *kept++ = letter == '\r' ? '\n' : letter;
    previous_ = letter;
  }
  text.resize(kept - text.data());
  lines_ += std::count(text.data() + first, kept, '\n');
  if (is_sound) return true;
  if (const auto kind = kind_of_binary(source_->start)) throw InputError(place_, *kind);
  throw InputError(
      at_line(place_, 1 + lines_),
      fmt::format("this line is not text in {}. Save the file as UTF-8, or name its encoding, as "
                  "in --encoding windows-1252 or --encoding utf-16le",
                  source_->decoder.encoding()));
}

std::string read_text(const std::filesystem::path& path, std::size_t largest,
                      const std::string& encoding) {
  TextStream stream(path, encoding);
  check_file_size(stream.stored_bytes(), largest, path);
  std::string text;
  text.reserve(stream.stored_bytes());
  while (stream.append_to(text)) check_file_size(stream.bytes_read(), largest, path);
  return text;
}

std::string valid_text(const std::string& bytes) {
  if (std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte < 0x80; }))
    return bytes;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_ESCAPE, UCNV_ESCAPE_C, nullptr, nullptr,
                      &status);
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), from.getAlias(), status)
      .toUTF8String(text);
}

std::string name_of_file(const std::filesystem::path& file) {
  return valid_text(lower_case(file.extension().string()) == ".gz" ? file.stem().stem()
                                                                   : file.stem());
}

std::optional<std::filesystem::path> find_path(const std::string& name,
                                               const std::filesystem::path& base) {
  if (name.empty()) return std::nullopt;
  std::error_code ignored;
  for (std::filesystem::path path : {base / name, std::filesystem::path(name)}) {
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
