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

// A file's text a piece at a time, whether or not it is compressed with gzip. `encoding` is as in
// Context, and a byte order mark outranks it. Every line ending becomes \n. Throws InputError.
class TextStream {
 public:
  TextStream(const std::filesystem::path& path, const std::string& encoding);
  ~TextStream();

  // False once there is no more.
  bool append_to(std::string& text);

  std::size_t bytes_read() const { return bytes_read_; }
  // These two count compressed bytes, of which a pipe has none.
  std::size_t stored_bytes() const { return stored_bytes_; }
  double share_read() const;

 private:
  struct Source;

  std::string place_;
  std::unique_ptr<Source> source_;
  std::size_t stored_bytes_ = 0, bytes_read_ = 0, lines_ = 0;
  char previous_ = 0;
  bool has_ended_ = false;
};

// All of it at once.
std::string read_text(const std::filesystem::path& path, std::size_t largest = kMaxFileBytes,
                      const std::string& encoding = {});
// For an argument, or for a path that is to be shown. A byte that is not UTF-8 is shown as \xE9 is.
std::string valid_text(const std::string& bytes);
// Without its folder, its extension, or .gz after that.
std::string name_of_file(const std::filesystem::path& file);

// What a study or a flag names: in `base`, or else in the working directory.
std::optional<std::filesystem::path> find_path(const std::string& name,
                                               const std::filesystem::path& base);

// The files of a folder in order of name, without hidden ones, backups and notes.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder);

}  // namespace tacit
