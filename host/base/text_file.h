// Where a user's bytes become text. Past this point all text is valid UTF-8, and only paths are
// not.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/limits.h"

namespace tacit {

// From UTF-8, or from what a byte order mark names. A byte that is not UTF-8 is read as in
// Windows-1252, so names that differ stay different. Every line ending becomes \n. Throws
// InputError.
std::string read_text(const std::filesystem::path& path, std::size_t largest = 64 * kMebibyte);
// For an argument, or for a path that is to be shown.
std::string valid_text(const std::string& bytes);

// What a study or a flag names: in `base`, or else in the working directory.
std::optional<std::filesystem::path> find_path(const std::string& name,
                                               const std::filesystem::path& base);

// The files of a folder in order of name, without hidden ones, backups and notes.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder);

}  // namespace tacit
