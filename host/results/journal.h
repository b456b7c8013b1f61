// runs.jsonl: a line of JSON per finished run. A run goes to disk as it ends, so an interrupted
// sweep loses none, and memory holds only where each line is.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "host/results/json.h"

namespace tacit {

// Tells one run from all others, as in "epsilon=1,map=pond,method=vi,seed=0". The order of a
// study's grid axes does not change it.
std::string run_label(const Json& run);

// Skips a last line that was cut short. Any other damage is an InputError.
using OnRecord = std::function<void(const Json& record, std::size_t bytes)>;
void each_record(const std::filesystem::path& path, const OnRecord& on_record);

class Journal {
 public:
  // Drops a last line that was cut short.
  explicit Journal(std::filesystem::path path);

  // `run` is the object that tells one run from all others. It is the record's member "run".
  bool contains(const Json& run) const;
  Json read(const Json& run);
  void append(const Json& record);  // Safe on any thread.

 private:
  std::filesystem::path path_;
  std::fstream file_;
  std::streamoff size_ = 0;
  std::unordered_map<std::string, std::streamoff> offsets_;
  std::mutex mutex_;
};

}  // namespace tacit
