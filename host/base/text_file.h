// Where a user's bytes become text. Past this point all text is valid UTF-8, and only paths are
// not.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/limits.h"

namespace tacit {

// A file's text a piece at a time, whether or not it is compressed with gzip. It is UTF-8, or what
// a byte order mark names. A byte that is not UTF-8 is read as in Windows-1252, so names that
// differ stay different. Every line ending becomes \n. Throws InputError.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& path);
  ~TextStream();

  // False once there is no more.
  bool append_to(std::string& text);

  std::size_t bytes_read() const { return bytes_read_; }
  // These two count compressed bytes. A pipe has none.
  std::size_t stored_bytes() const { return stored_bytes_; }
  std::size_t stored_bytes_read() const;

 private:
  struct Source;

  std::string place_;
  std::unique_ptr<Source> source_;
  std::size_t stored_bytes_ = 0, bytes_read_ = 0, lines_ = 0;
  char previous_ = 0;
  bool has_ended_ = false;
};

// All of it at once.
std::string read_text(const std::filesystem::path& path, std::size_t largest = 64 * kMebibyte);
// For an argument, or for a path that is to be shown.
std::string valid_text(const std::string& bytes);
// Without its folder, its extension, or .gz after that.
std::string name_of_file(const std::filesystem::path& file);

// What a study or a flag names: in `base`, or else in the working directory.
std::optional<std::filesystem::path> find_path(const std::string& name,
                                               const std::filesystem::path& base);

// The files of a folder in order of name, without hidden ones, backups and notes.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder);

}  // namespace tacit
