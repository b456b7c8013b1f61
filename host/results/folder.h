// A result folder, and the manifest that says whose it is.
#pragma once

#include <filesystem>

#include "host/results/json.h"

namespace tacit {

constexpr int kFormatVersion = 1;

class ResultFolder {
 public:
  // Creates the folder or takes it up again, and locks it. Throws InputError, and changes nothing,
  // if it is in use, holds other files, or holds results that `manifest` would not include.
  // Its "build", "backend", "device" and "study" must match, but the study's "axes" may grow.
  ResultFolder(std::filesystem::path path, Json manifest);

  std::filesystem::path results() const { return path_ / "results.csv"; }
  std::filesystem::path journal() const { return path_ / "runs.jsonl"; }

  void mark_complete(const Json& timing);

 private:
  class Lock {
   public:
    explicit Lock(const std::filesystem::path& folder);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    int descriptor_;
  };

  std::filesystem::path manifest_path() const { return path_ / "manifest.json"; }
  void write_manifest() const;

  std::filesystem::path path_;
  Lock lock_;
  Json manifest_;
};

}  // namespace tacit
