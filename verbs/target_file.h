// Checks a file that a verb is to write, before the work.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>

#include "host/base/files.h"
#include "host/base/text_file.h"
#include "host/data/release_folder.h"
#include "tacit/context.h"

namespace tacit {

// An earlier file of its kind may be replaced, but not a world or a sweep's results that a typo
// names. `kind` is as in "a policy".
inline void check_target(const std::string& flag, const std::filesystem::path& file,
                         const std::string& kind, const std::function<bool()>& is_of_kind) {
  const std::string place = flag + " " + file.string();
  std::error_code ignored;
  if (file.empty() || is_directory(file, ignored)) throw InputError(place, "a file name is needed");
  if (file.has_parent_path() && !is_directory(file.parent_path(), ignored)) {
    throw InputError(place, "its folder does not exist");
  }
  // A link, a pipe or a device is written through.
  if (const auto status = symlink_status(file, ignored); !exists(status) || is_regular_file(status))
    require_writable(place, file.parent_path());
  if (!is_regular_file(file, ignored) || is_empty(file, ignored) || is_of_kind()) return;
  throw InputError(place, "this file exists and is not " + kind);
}

// Its kind is told by how it begins.
inline void check_table_target(const std::string& flag, const std::filesystem::path& file,
                               const std::string& kind,
                               std::initializer_list<std::string_view> beginnings) {
  if (is_release(file.parent_path())) {
    throw InputError(flag + " " + file.string(),
                     "its folder is a release, whose certificate would not cover this file");
  }
  check_target(flag, file, kind, [&] {
    // Every byte is a letter in this encoding, and a header is ASCII.
    const std::string text = read_text(file, kMaxTableBytes, "latin1");
    return std::any_of(beginnings.begin(), beginnings.end(),
                       [&](std::string_view beginning) { return text.starts_with(beginning); });
  });
}

inline void check_policy_target(const std::filesystem::path& file) {
  check_table_target("--out", file, "a policy", {"state,action\n", "state,action,probability\n"});
}

}  // namespace tacit
