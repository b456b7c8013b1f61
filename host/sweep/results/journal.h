// runs.jsonl: a line of JSON per finished run. A run goes to disk as it ends, so an interrupted
// sweep loses none, and memory holds only where each line is.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "host/base/json.h"

namespace tacit {

// Tells one run from all others, as in "epsilon=1,map=pond,method=vi,seed=0". The order of a
// study's grid axes does not change it.
std::string run_label(const Json& run);

// A line that is not JSON gives a discarded value.
Json parse_record(std::string_view line);
// The same, but it may leave out the members after "rows", which are most of a line.
Json parse_rows(std::string_view line);

// In order, on the caller's thread. Skips a last line that was cut short. Any other damage is an
// InputError.
using OnRecord = std::function<void(const Json& record, std::size_t bytes)>;
void each_record(const std::filesystem::path& path, const OnRecord& on_record, int threads = 1,
                 Json (*parse)(std::string_view) = parse_record);

// For the journal of a finished sweep. Until then, a run that was trained again has two records.
OnRecord refusing_repeats(const std::filesystem::path& path, OnRecord on_record);

class Journal {
 public:
  // Drops a last line that was cut short.
  explicit Journal(std::filesystem::path path);

  // A label is that of the record's member "run".
  bool contains(const std::string& label) const;
  std::size_t size() const { return offsets_.size(); }
  std::vector<std::string> labels() const;
  Json read(const std::string& label) { return parse_record(line(label)); }
  // These two are safe on any thread.
  std::string line(const std::string& label);
  void append(const Json& record);

 private:
  std::filesystem::path path_;
  std::ofstream end_;
  std::ifstream file_;
  std::streamoff size_ = 0;
  std::unordered_map<std::string, std::streamoff> offsets_;
  std::mutex mutex_;
};

}  // namespace tacit
