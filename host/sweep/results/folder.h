// A result folder, and the manifest that says whose it is.
#pragma once

#include <filesystem>

#include "host/base/folder_lock.h"
#include "host/base/json.h"

namespace tacit {

constexpr int kFormatVersion = 1;

// Of this format version or an earlier one. Throws InputError.
Json read_manifest(const std::filesystem::path& folder);

// In words, the first way in which results of `stored` would not be among those of `asked`, the
// build aside. Empty if there is none.
std::string manifest_difference(const Json& stored, const Json& asked);

class ResultFolder {
 public:
  // Creates the folder or takes it up again, and locks it. Throws InputError
  // if it is in use, holds other files, or holds results that `manifest` would not include.
  // Its "backend", "device", "shard" and "study" must match, and so must its "numerics", unless
  // `mix_builds`. The study's "axes" may grow, and in an unfinished folder shrink.
  ResultFolder(std::filesystem::path path, Json manifest, bool mix_builds);

  const Json& manifest() const { return manifest_; }
  const Json& earlier_manifest() const { return earlier_manifest_; }  // Null in a new folder.
  const std::filesystem::path& path() const { return path_; }

  // Until this, a folder that was there keeps its earlier manifest.
  void begin(const Json& additions);
  void mark_complete();
  void add_timing(const Json& timing);

 private:
  std::filesystem::path manifest_path() const { return path_ / "manifest.json"; }
  void write_manifest() const;

  std::filesystem::path path_;
  FolderLock lock_;
  Json manifest_, earlier_manifest_;
};

}  // namespace tacit
